//! Ports that are not the ones that they seem to be.

use crate::{
    diagnostic::{Finding, Fix, Quoted, Rule, Safety, alternatives},
    rules::{Check, checks::PORTS, on},
    schema::{Context, Field},
    syntax::name::Form,
    yaml::edit,
};

pub const CHECKS: &[Check] = &[
    on("core.Container", probe_ports),
    on("core.ContainerPort", octal_ports),
    on("core.ServicePort", octal_ports),
    on("core.EndpointPort", octal_ports),
    on("core.HTTPGetAction", octal_ports),
    on("core.TCPSocketAction", octal_ports),
    on("core.GRPCAction", octal_ports),
    on("discovery.EndpointPort", octal_ports),
    on("networking.NetworkPolicyPort", octal_ports),
    on("networking.ServiceBackendPort", octal_ports),
];

/// Every integer in these types is a port.
fn octal_ports(owner: Field<'_>, cx: &mut Context<'_>) {
    for finding in owner.items().filter_map(octal_port) {
        cx.push(finding);
    }
}

pub(super) fn octal_port(field: Field<'_>) -> Option<Finding> {
    let node = field.node().filter(|node| node.text().starts_with('0'))?;
    let (read, meant) = (node.as_i64().filter(|it| PORTS.contains(it))?, node.text().parse::<i64>().ok()?);
    (read != meant).then(|| {
        let message = format!("the leading zero makes {:.40} an octal number, so this is port {read}", node.text());
        let fix = |edit| Fix { title: "Remove the leading zero".into(), safety: Safety::Unsafe, edits: vec![edit] };
        Finding {
            object: Some(field.object().label()),
            field: Some(field.path()),
            fix: edit::set_json(node, &meant.to_string()).map(fix),
            ..Finding::new(Rule::OctalPort, field.place(), message).with_help(format!("write {meant}"))
        }
    })
}

fn probe_ports(container: Field<'_>, cx: &mut Context<'_>) {
    for (key, field) in container.entries() {
        match key {
            "livenessProbe" => named_port(container, field, "the probe can never run", cx),
            "readinessProbe" | "startupProbe" => named_port(container, field, "the pod never becomes ready", cx),
            "lifecycle" => {
                for hook in ["postStart", "preStop"] {
                    named_port(container, field.get(hook), "the hook fails", cx);
                }
            }
            _ => {}
        }
    }
}

/// The kubelet looks a name up in the container's own ports, not in those of the whole pod.
fn named_port(container: Field<'_>, handler: Field<'_>, outcome: &str, cx: &mut Context<'_>) {
    for port in ["httpGet", "tcpSocket"].map(|action| handler.get(action).get("port")) {
        let Some(name) = port.text() else { continue };
        let declared = container.get("ports");
        let is_declared = declared.any(|it| Some(it.get("name").str_or("")? == name));
        if is_declared != Some(false) || Form::PortName.check(name).is_err() {
            continue;
        }
        let names: Vec<&str> = declared.items().filter_map(|it| it.get("name").text()).take(8).collect();
        let help = match names[..] {
            [] => "give the port's number, or declare the name under the container's `ports`".to_owned(),
            _ => format!("write {}, or the port's number", alternatives(&names)),
        };
        let message = format!("this container has no port named {}, so {outcome}", Quoted(name));
        let (other, note) =
            if declared.is_present() { (declared, "its ports") } else { (container, "declares no ports") };
        cx.report(Rule::UnknownPortName, port, message).label(other, note).help(help);
    }
}
