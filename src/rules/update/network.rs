//! Services, Nodes and ranges of addresses.

use super::{Pair, Update};
use crate::schema::behaviour;

pub fn service(update: &mut Update<'_>) {
    let spec = update.root.get("spec");
    let (types, address) = (spec.get("type"), spec.get("clusterIP"));
    let Some((old_type, new_type)) = types.old.text().zip(types.new.text()) else { return };
    if old_type == "ExternalName" || new_type == "ExternalName" {
        return;
    }
    let first = spec.get("clusterIPs").item(Some(0), Some(0));
    let [was_headless, is_headless] = [(address.old, first.old), (address.new, first.new)]
        .map(|(one, first)| one.text().or(first.text()) == Some("None"));
    // An address that is left out stays, and one that is newly named may be the one that the cluster gave.
    let is_assigned = update.old.field().get("spec").get("clusterIP").is_unset() && !first.old.is_written();
    if is_headless && is_assigned {
        update.refuse(&address, "a Service that has an address cannot become headless");
    } else if was_headless && !is_headless && new_type != "ClusterIP" {
        update.refuse(&types, format!("a headless Service cannot get the address that a {new_type} Service needs"));
    } else {
        let lists = (0..2).map(|at| spec.get("clusterIPs").item(Some(at), Some(at)));
        let mut named = [address].into_iter().chain(lists).filter(|it| it.old.is_written() && it.new.is_written());
        if let Some(change) = named.find_map(|it| it.change()) {
            update.refuse_change(&change, Some(change.clone()));
        }
    }
    let family = spec.get("ipFamilies").item(Some(0), Some(0));
    if family.old.is_written() && family.new.is_written() && !was_headless && !is_headless {
        update.refuse_change(&family, family.change());
    }
    let policy = spec.get("ipFamilyPolicy").new;
    let is_halved = |it: &Pair<'_>| {
        it.old.items().len() == 2 && it.new.items().len() == 1 && it.item(None, Some(0)).new.is_written()
    };
    let halved = ["ipFamilies", "clusterIPs"].map(|name| spec.get(name)).into_iter().find(is_halved);
    if let Some(list) =
        halved.filter(|_| policy.is_written() && policy.text() != Some("SingleStack") && !is_headless && !was_headless)
    {
        update.refuse(
            &list.item(Some(1), None),
            "only a Service that becomes single-stack can give up its second family",
        );
        update.advise("write `ipFamilyPolicy: SingleStack`");
    }
    if old_type == "LoadBalancer" && new_type == "LoadBalancer" {
        update.fixed("spec.loadBalancerClass");
        let port = spec.get("healthCheckNodePort");
        update.refuse_change(&port, port.change().filter(|it| it.old.is_written() && it.new.is_written()));
    }
}

pub fn node(update: &mut Update<'_>) {
    update.fixed_once_set("spec.providerID");
    update.fixed("spec.externalID");
    // Where `podCIDR` and `podCIDRs` disagree the first counts, and the server fills it in from the second.
    if !update.root.at("spec.podCIDR").new.is_absent() {
        update.fixed_once_set("spec.podCIDR");
    }
}

pub fn service_range(update: &mut Update<'_>) {
    let ranges = update.root.at("spec.cidrs");
    let gains_a_family =
        ranges.old.items().len() == 1 && behaviour::SERVICE_RANGE_MAY_GAIN_A_FAMILY.holds_in(update.version);
    update
        .refuse_change(&ranges, if gains_a_family { ranges.item(Some(0), Some(0)).change() } else { ranges.change() });
}
