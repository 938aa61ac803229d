//! What the schema declares at a field, so that a debug build fails on a name that a type does not have.
//!
//! A misspelt name would read as an absent field, and its rule would be silent for ever. In a release build the type
//! here is empty, and its functions do nothing.

#[cfg(debug_assertions)]
pub(super) use checked::Declared;
#[cfg(not(debug_assertions))]
pub(super) use unchecked::Declared;

#[cfg(debug_assertions)]
mod checked {
    use crate::{
        schema::{Object, Shape, TypeId},
        yaml::Node,
    };

    /// `Shape::Any` where there is no schema, as in a custom resource.
    #[derive(Clone, Copy)]
    pub struct Declared(Shape);

    impl Declared {
        pub const NOTHING: Declared = Declared(Shape::Any);

        pub fn at(object: &Object<'_>, node: Node<'_>) -> Declared {
            match (node.parent().filter(|_| node.id() > object.root.id()), object.builtin) {
                (Some(parent), _) => Declared::at(object, parent).child(node),
                (None, Some(kind)) if node.id() == object.root.id() => Declared(Shape::Struct(kind.type_id)),
                (None, _) => Declared::NOTHING,
            }
        }

        /// Panics if the type has no such field.
        #[track_caller]
        pub fn field(self, name: &str) -> Declared {
            match (self.under(name), self.0) {
                (Some(declared), _) => declared,
                (None, Shape::Struct(type_id)) => panic!("`{name}` is no field of {}", type_id.definition().name),
                (None, _) => panic!("`{name}` is asked of a list or a single value"),
            }
        }

        /// For a key that may come from the manifest.
        pub fn entry(self, key: &str) -> Declared {
            self.under(key).unwrap_or(Declared::NOTHING)
        }

        pub fn child(self, node: Node<'_>) -> Declared {
            match self.0 {
                Shape::List(inner) | Shape::Either(_, &Shape::List(inner)) if node.index().is_some() => {
                    Declared(*inner)
                }
                _ => self.entry(node.key()),
            }
        }

        fn under(self, name: &str) -> Option<Declared> {
            match self.0 {
                // A rule runs on its type in every API version, and may ask for a field that only one of them has.
                Shape::Struct(own) => {
                    let find = |type_id: TypeId| type_id.field_in_any_version(name).last();
                    find(own)
                        .or_else(|| TypeId::named(own.definition().name).find_map(find))
                        .map(|it| Declared(it.shape))
                }
                Shape::Map(inner) => Some(Declared(*inner)),
                Shape::Either(for_map, _) => Declared(*for_map).under(name),
                Shape::Any => Some(self),
                _ => None,
            }
        }
    }
}

#[cfg(not(debug_assertions))]
mod unchecked {
    use crate::{schema::Object, yaml::Node};

    #[derive(Clone, Copy)]
    pub struct Declared;

    impl Declared {
        pub const NOTHING: Declared = Declared;

        pub fn at(_: &Object<'_>, _: Node<'_>) -> Declared {
            Declared
        }

        pub fn field(self, _: &str) -> Declared {
            self
        }

        pub fn entry(self, _: &str) -> Declared {
            self
        }

        pub fn child(self, _: Node<'_>) -> Declared {
            self
        }
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use crate::{
        schema::{Field, Object},
        source::FileId,
        yaml,
    };

    fn read(api_version: &str, kind: &str, read: impl FnOnce(Field<'_>)) {
        let document = yaml::documents("spec: {containers: [{name: a}]}").next().unwrap().unwrap();
        read(Object::new(FileId(0), document.root(), api_version, kind).field());
    }

    fn container(pod: Field<'_>) -> Field<'_> {
        pod.get("spec").get("containers").items().next().unwrap()
    }

    #[test]
    #[should_panic(expected = "`imagePulPolicy` is no field of core.Container")]
    fn a_misspelt_name_fails_in_an_item() {
        read("v1", "Pod", |pod| _ = container(pod).get("imagePulPolicy"));
    }

    #[test]
    #[should_panic(expected = "`runAsUsr` is no field of core.PodSecurityContext")]
    fn a_misspelt_name_fails_below_an_absent_field() {
        read("v1", "Pod", |pod| _ = pod.get("spec").get("securityContext").get("runAsUsr"));
    }

    #[test]
    #[should_panic(expected = "`image` is no field of core.PodSpec")]
    fn a_name_of_another_type_fails_after_a_step_up() {
        read("v1", "Pod", |pod| _ = container(pod).parent().parent().get("image"));
    }

    #[test]
    #[should_panic(expected = "`name` is asked of a list")]
    fn a_forgotten_step_into_a_list_fails() {
        read("v1", "Pod", |pod| _ = pod.get("spec").get("containers").get("name"));
    }

    #[test]
    fn maps_other_versions_and_custom_resources_take_any_of_their_names() {
        read("v1", "Pod", |pod| assert!(pod.get("metadata").get("labels").get("team").is_absent()));
        read("autoscaling/v1", "HorizontalPodAutoscaler", |it| assert!(it.get("spec").get("metrics").is_absent()));
        read("example.com/v1", "Widget", |widget| assert!(container(widget).get("colour").is_absent()));
    }
}
