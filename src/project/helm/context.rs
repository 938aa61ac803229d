//! What templates see beside the values: `.Files` and `.Capabilities`.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

use base64::{Engine, engine::general_purpose::STANDARD};
use globset::GlobBuilder;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::package::File;
use crate::{
    schema::{self, KindDef},
    source::{Place, Span},
    template::{
        Budget, Data, Layout, Map, Object, Origins, Outcome, Semver, Sort, Text, Trace, Value, text_of_bytes, to_yaml,
    },
    version::Version,
};

fn object(object: impl Object + 'static) -> Value {
    Data::Object(Rc::new(object)).into()
}

/// The files that templates asked for and that could not be read, each with the reason.
pub type Unread = Rc<RefCell<BTreeMap<String, String>>>;

pub struct ChartFiles {
    pub all: Rc<BTreeMap<String, File>>,
    pub unread: Unread,
}

impl ChartFiles {
    pub fn into_value(self) -> Value {
        object(self)
    }

    fn bytes(&self, name: &str) -> Option<Rc<[u8]>> {
        let bytes = self.all.get(name).map_or(Ok(Rc::default()), File::bytes);
        let bytes =
            bytes.inspect_err(|error| _ = self.unread.borrow_mut().insert(name.into(), error.to_string())).ok()?;
        Some(bytes.strip_prefix("\u{feff}".as_bytes()).map_or(bytes.clone(), Rc::from))
    }

    fn get(&self, name: &str) -> Value {
        let Some(bytes) = self.bytes(name) else { return Value::unknown(true) };
        match (self.all.get(name), str::from_utf8(&bytes)) {
            (Some(File::OnDisk(file, _) | File::Unsaved(file, _) | File::Committed(file, _)), Ok(content))
                if !content.is_empty() =>
            {
                let (mut text, place) = (Text::default(), Place { file: *file, span: Span::new(0, content.len()) });
                text.push(content, Sort::Literal, Some(place), Trace::NONE);
                text.into()
            }
            _ => text_of_bytes(&bytes).into(),
        }
    }

    fn by_last_name(&self, content: impl Fn(&str) -> Value) -> Outcome<Value> {
        let map: Map = self.all.keys().map(|name| (name.rsplit('/').next().unwrap_or(name), content(name))).collect();
        Ok(to_yaml(&map.into(), Layout::Usual, &mut Budget::new(None), &mut Origins::default())?.into())
    }
}

impl Object for ChartFiles {
    fn member(&self, name: &str, args: &[Value]) -> Option<Outcome<Value>> {
        let argument = args.first().map_or("", Value::str);
        Some(Ok(match name {
            "Get" | "GetBytes" => self.get(argument),
            "Lines" => self.get(argument).str().split_terminator('\n').map(Value::from).collect::<Vec<_>>().into(),
            "Glob" => {
                let start = argument.split(['*', '?', '[', '{', '\\']).next().unwrap_or_default();
                // Here `**` crosses folders wherever it stands.
                let pattern = || argument.replace("**", "{*,*/**/*}");
                let glob = std::cell::LazyCell::new(|| {
                    GlobBuilder::new(&pattern()).literal_separator(true).build().ok().map(|it| it.compile_matcher())
                });
                let matches = |name: &str| name.starts_with(start) && glob.as_ref().is_none_or(|it| it.is_match(name));
                let all =
                    self.all.iter().filter(|(name, _)| matches(name)).map(|(name, file)| (name.clone(), file.clone()));
                object(ChartFiles { all: Rc::new(all.collect()), unread: self.unread.clone() })
            }
            "AsConfig" => return Some(self.by_last_name(|name| self.get(name))),
            "AsSecrets" => {
                let encoded =
                    |name: &str| self.bytes(name).map_or(Value::unknown(true), |it| STANDARD.encode(it).into());
                return Some(self.by_last_name(encoded));
            }
            _ => return None,
        }))
    }

    fn plain(&self) -> Value {
        self.all.keys().map(|name| (&**name, self.get(name))).collect::<Map>().into()
    }
}

/// What `helm template` takes any cluster to have: each version that its client library knows, removed or not.
const HELMS_APIS: &str = "admissionregistration:1,1alpha1,1beta1 internal.apiserver:1alpha1 apps:1,1beta1,1beta2 \
    authentication:1,1alpha1,1beta1 authorization:1,1beta1 autoscaling:1,2 batch:1,1beta1 certificates:1,1beta1,1alpha1 \
    coordination:1alpha2,1beta1,1 discovery:1,1beta1 events:1,1beta1 extensions:1beta1 \
    flowcontrol.apiserver:1,1beta1,1beta2,1beta3 networking:1,1beta1 node:1,1alpha1,1beta1 policy:1,1beta1 \
    rbac.authorization:1,1beta1,1alpha1 resource:1,1beta2,1beta1,1alpha3 scheduling:1alpha2,1beta1,1 \
    storage:1beta1,1,1alpha1 storagemigration:1beta1 apiextensions:1beta1,1";

pub struct Apis {
    /// With one, the built-in APIs are those that it serves, and any other is unknown.
    pub version: Option<Version>,
    pub more: Rc<RefCell<FxHashSet<SmolStr>>>,
}

impl Apis {
    fn built_in(&self) -> Vec<String> {
        if let Some(version) = self.version {
            let served = KindDef::all().iter().filter(|kind| kind.versions.has(version));
            return served.flat_map(|it| [it.api_version.into(), format!("{}/{}", it.api_version, it.kind)]).collect();
        }
        let of_group = |(group, versions): (&'static str, &'static str)| {
            let domain =
                if ["apps", "autoscaling", "batch", "extensions", "policy"].contains(&group) { "" } else { ".k8s.io" };
            versions.split(',').map(move |version| format!("{group}{domain}/v{version}"))
        };
        ["v1".into()]
            .into_iter()
            .chain(HELMS_APIS.split(' ').filter_map(|it| it.split_once(':')).flat_map(of_group))
            .collect()
    }

    fn has(&self, api: &str) -> Value {
        let is_added = self.more.borrow().contains(api);
        let Some(version) = self.version else {
            return (is_added || self.built_in().iter().any(|it| it == api)).into();
        };
        let (api_version, kind) =
            api.rsplit_once('/').filter(|it| it.1.starts_with(char::is_uppercase)).unwrap_or((api, ""));
        let served = KindDef::all().iter().filter(|it| it.api_version == api_version && it.versions.has(version));
        match served.into_iter().any(|it| kind.is_empty() || it.kind == kind) {
            false if !schema::is_builtin_api(api_version) => Value::unknown(is_added),
            // A cluster has such a version only if it is switched on.
            true if api_version.contains("alpha") || api_version.contains("beta") => Value::unknown(is_added),
            is_served => is_served.into(),
        }
    }
}

impl Object for Apis {
    fn member(&self, name: &str, args: &[Value]) -> Option<Outcome<Value>> {
        (name == "Has").then(|| Ok(self.has(args.first().map_or("", Value::str))))
    }

    fn plain(&self) -> Value {
        let more: Vec<String> = self.more.borrow().iter().map(SmolStr::to_string).collect();
        self.built_in().into_iter().chain(more).map(Value::from).collect::<Vec<_>>().into()
    }
}

struct KubeVersion(Semver);

impl Object for KubeVersion {
    fn member(&self, name: &str, _: &[Value]) -> Option<Outcome<Value>> {
        Some(Ok(match name {
            "Version" | "GitVersion" | "String" => self.plain(),
            "Major" => self.0.numbers[0].to_string().into(),
            "Minor" => self.0.numbers[1].to_string().into(),
            _ => return None,
        }))
    }

    fn plain(&self) -> Value {
        format!("v{}", self.0.plain().str()).into()
    }
}

pub fn capabilities(version: Semver, apis: Apis) -> Value {
    let helm = [("Version", "v4.2.0"), ("GitCommit", ""), ("GitTreeState", "clean"), ("GoVersion", "go1.26")];
    let helm: Map = helm.into_iter().map(|(key, text)| (key, text.into())).collect();
    let fields =
        [("KubeVersion", object(KubeVersion(version))), ("APIVersions", object(apis)), ("HelmVersion", helm.into())];
    Map::from_iter(fields).into()
}
