//! Ports that are not the ones that they seem to be.

use crate::{
    diagnostic::{Quoted, Rule, Safety, alternatives},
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
    for field in owner.items() {
        let Some(node) = field.node().filter(|node| node.text().starts_with('0')) else { continue };
        let (Some(read), Ok(meant)) = (node.as_i64(), node.text().parse::<i64>()) else { continue };
        if read != meant && PORTS.contains(&read) {
            let message = format!("the leading zero makes {} an octal number, so this is port {read}", node.text());
            cx.report(Rule::OctalPort, field, message).help(format!("write {meant}")).fix(
                Safety::Unsafe,
                "Remove the leading zero",
                edit::set_json(node, &meant.to_string()).map(|edit| vec![edit]),
            );
        }
    }
}

fn probe_ports(container: Field<'_>, cx: &mut Context<'_>) {
    for (key, field) in container.entries() {
        match key {
            "livenessProbe" => named_port(container, field, "the probe can never run", cx),
            "readinessProbe" | "startupProbe" => named_port(container, field, "the pod never becomes ready", cx),
            "lifecycle" => field.items().for_each(|hook| named_port(container, hook, "the hook fails", cx)),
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
