//! The charts of one release: which dependencies are on, under which names, and the values that each gets.

use std::rc::Rc;

use smol_str::SmolStr;

use super::{
    Attempt,
    description::Dependency,
    fault,
    package::Package,
    values::{self, Nulls, add_defaults, at_path, copy, fill, pass_globals, table},
};
use crate::{
    diagnostic::{Finding, Quoted, Rule},
    template::{Data, Machine, Map, Value, VersionRange},
};

pub struct Member {
    pub package: Rc<Package>,
    /// The key of its values in its parent's.
    pub name: SmolStr,
    pub defaults: Map,
    pub members: Vec<Member>,
    /// The dependencies that it lists, once those that are off are gone.
    pub declared: Vec<Dependency>,
}

impl Member {
    /// `room` counts down the members, which aliases can multiply.
    pub fn new(package: &Rc<Package>, name: SmolStr, machine: &mut Machine, room: &mut usize) -> Attempt<Member> {
        let too_many =
            || Finding::new(Rule::LimitExceeded, package.description.place, "this release has more than 1,000 charts");
        *room = room.checked_sub(1).ok_or_else(too_many)?;
        let declared = package.description.dependencies.clone();
        let is_meant = |wanted: &Dependency, it: &Package| {
            let is_in_range =
                VersionRange::parse(&wanted.range).is_some_and(|range| range.allows(&it.description.version));
            wanted.name == it.description.name && is_in_range
        };
        let unlisted = package.dependencies.iter().filter(|it| !declared.iter().any(|wanted| is_meant(wanted, it)));
        let listed = declared.iter().filter_map(|wanted| {
            Some((package.dependencies.iter().find(|it| is_meant(wanted, it))?, wanted.key.clone()))
        });
        let members = unlisted.map(|it| (it, it.description.name.clone())).chain(listed);
        let members = members.map(|(inner, name)| Member::new(inner, name, machine, room)).collect::<Attempt<_>>()?;
        let defaults = package.values.as_ref().map(|text| values::read(text, machine)).transpose()?.unwrap_or_default();
        Ok(Member { package: package.clone(), name, defaults, members, declared })
    }

    /// Completes `given` with the defaults of this chart and of those below it.
    pub fn complete(&self, given: &Map, nulls: Nulls) -> Attempt<()> {
        add_defaults(given, &copy(&self.defaults), nulls, |key| self.members.iter().any(|it| it.name == key));
        for member in &self.members {
            if given.get(&member.name).is_none() {
                given.put(member.name.clone(), Some(Map::default().into()));
            }
            let own = table(given, &member.name).ok_or_else(|| {
                let message = format!("the values of the dependency {} must be a map", Quoted(&member.name));
                fault(self.package.description.place, message)
            })?;
            pass_globals(given, &own);
            member.complete(&own, nulls)?;
        }
        Ok(())
    }

    /// Drops the dependencies that their tags or conditions switch off. `path` leads to this chart's values.
    pub fn drop_disabled(&mut self, given: &Map, path: &str) -> Attempt<()> {
        if self.declared.iter().all(|it| it.condition.is_empty() && it.tags.is_empty()) && self.members.is_empty() {
            return Ok(());
        }
        let all = copy(given);
        self.complete(&all, Nulls::Remove)?;
        let truth = |path: String| if let Data::Bool(truth) = at_path(&all, &path)?.data { Some(truth) } else { None };
        let is_on = |it: &Dependency| {
            let by_tags = || it.tags.iter().filter_map(|tag| truth(format!("tags.{tag}"))).max();
            let mut conditions = it.condition.trim().split(',').filter(|condition| !condition.is_empty());
            conditions.find_map(|condition| truth(format!("{path}{condition}"))).or_else(by_tags).unwrap_or(true)
        };
        let (on, off): (Vec<_>, Vec<_>) = self.declared.drain(..).partition(is_on);
        self.declared = on;
        self.members.retain(|member| off.iter().all(|it| it.key != member.name));
        let mut inner = self.members.iter_mut().filter(|member| !member.declared.is_empty());
        inner.try_for_each(|member| member.drop_disabled(&all, &format!("{path}{}.", member.name)))
    }

    pub fn import_values(&mut self) -> Attempt<()> {
        self.members.iter_mut().try_for_each(Member::import_values)?;
        if self.declared.is_empty() {
            return Ok(());
        }
        let (all, imported) = (Map::default(), Map::default());
        self.complete(&all, Nulls::Stay)?;
        for (dependency, (child, parent)) in
            self.declared.iter().flat_map(|it| it.imports.iter().map(move |each| (it, each)))
        {
            if let Some(found) = at_path(&all, &format!("{}.{child}", dependency.key)).as_ref().and_then(Value::as_map)
            {
                let keys = parent.rsplit('.').filter(|_| parent != ".").take(100);
                fill(
                    &imported,
                    &keys.fold(copy(found), |inner, key| Map::from_iter([(key, inner.into())])),
                    Nulls::Stay,
                );
            }
        }
        fill(&all, &imported, Nulls::Stay);
        self.defaults = all;
        Ok(())
    }

    /// Those that it lists and that are not to be had.
    pub fn missing<'d>(&self, listed: &'d [Dependency]) -> impl Iterator<Item = &'d Dependency> {
        listed.iter().filter(|wanted| self.package.dependencies.iter().all(|it| it.description.name != wanted.name))
    }
}
