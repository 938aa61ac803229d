//! Security contexts, and the namespaces that a pod shares with its host.

use crate::{
    diagnostic::{Quoted, Rule},
    model::workload::PodSpec,
    rules::{
        Check, checks,
        kinds::{
            gates,
            values::{self, INT32_MAX},
        },
        on,
    },
    schema::{Context, Field, behaviour},
};

pub const CHECKS: &[Check] = &[
    on("core.SecurityContext", container_context),
    on("core.PodSecurityContext", pod_context),
    on("core.SeccompProfile", seccomp),
    on("core.AppArmorProfile", app_armor),
];

/// Beside those under `fs.mqueue`.
const IPC_SYSCTLS: &[&str] =
    &["sem", "shm", "shmall", "shmmax", "shmmni", "shm_rmid_forced", "msg", "msgmax", "msgmnb", "msgmni"];

fn id(field: Field<'_>, cx: &mut Context<'_>) {
    checks::in_range(field, 0..=INT32_MAX, cx);
}

fn container_context(context: Field<'_>, cx: &mut Context<'_>) {
    id(context.get("runAsUser"), cx);
    id(context.get("runAsGroup"), cx);
    checks::one_of(context.get("procMount"), &["Default", "Unmasked"], cx);
    let escalation = context.get("allowPrivilegeEscalation");
    if escalation.bool() == Some(false) {
        let privileged = Some(context.get("privileged")).filter(|flag| flag.is_set());
        let admin = context.get("capabilities").get("add").items().find(|added| added.str() == Some("CAP_SYS_ADMIN"));
        if let Some(cause) = privileged.or(admin) {
            cx.report(
                Rule::ConflictingFields,
                escalation,
                "`allowPrivilegeEscalation` cannot be false in this container",
            )
            .label(cause, "this always allows it");
        }
    }
}

fn pod_context(context: Field<'_>, cx: &mut Context<'_>) {
    for name in ["runAsUser", "runAsGroup", "fsGroup"] {
        id(context.get(name), cx);
    }
    context.get("supplementalGroups").items().for_each(|group| id(group, cx));
    checks::one_of(context.get("fsGroupChangePolicy"), &["Always", "OnRootMismatch"], cx);
    checks::one_of(context.get("supplementalGroupsPolicy"), &["Merge", "Strict"], cx);
    let (labelling, gate) = (context.get("seLinuxChangePolicy"), behaviour::SELINUX_MOUNT_OPTION);
    if checks::one_of(labelling, &["Recursive", "MountOption"], cx) == Some("MountOption") && !gate.holds_in(cx.version)
    {
        values::too_new(labelling, "`MountOption`", gate, cx);
    }

    let names = context.get("sysctls").items().map(|sysctl| sysctl.get("name"));
    names.clone().for_each(|name| sysctl(name, context.parent(), cx));
    checks::unique_text(names, "the sysctl", cx);
}

fn sysctl(name: Field<'_>, spec: Field<'_>, cx: &mut Context<'_>) {
    let Some(text) = checks::required_text(name, cx) else { return };
    checks::max_bytes(name, 253, cx);
    if !text.split(['.', '/']).all(values::is_lower_case_word) {
        values::flawed(Rule::InvalidName, name, "is not the name of a sysctl", cx)
            .help("write it like `net.core.somaxconn`");
    }
    let shared = match text.split_once(['.', '/']) {
        Some(("net", _)) => spec.get("hostNetwork"),
        Some(("kernel", rest)) if IPC_SYSCTLS.contains(&rest) => spec.get("hostIPC"),
        Some(("fs", rest)) if rest.starts_with("mqueue.") || rest.starts_with("mqueue/") => spec.get("hostIPC"),
        _ => return,
    };
    if shared.is_set() && behaviour::HOST_SYSCTLS_REFUSED.holds_in(cx.version) {
        cx.report(
            Rule::ConflictingFields,
            name,
            format!("with `{}`, {} would change the host", shared.name(), Quoted(text)),
        )
        .label(shared, "the pod shares this with the host");
    }
}

/// Checks the type of a profile, and returns the name of the profile if the type needs one.
fn local_profile<'a>(profile: Field<'a>, cx: &mut Context<'_>) -> Option<Field<'a>> {
    let name = profile.get("localhostProfile");
    match values::required_one_of(profile.get("type"), &["RuntimeDefault", "Localhost", "Unconfined"], cx)? {
        "Localhost" if name.is_absent() => _ = values::needed(name, "when `type` is `Localhost`", cx),
        "Localhost" => return Some(name),
        _ => checks::forbidden(name, "unless `type` is `Localhost`", cx),
    }
    None
}

fn seccomp(profile: Field<'_>, cx: &mut Context<'_>) {
    if let Some(path) = local_profile(profile, cx) {
        values::path_inside(path, cx);
    }
}

fn app_armor(profile: Field<'_>, cx: &mut Context<'_>) {
    let Some(name) = local_profile(profile, cx) else { return };
    checks::max_bytes(name, 4095, cx);
    if checks::required_text(name, cx).is_some_and(|text| text.trim() != text) {
        values::flawed(Rule::InvalidName, name, "starts or ends with white space", cx);
    }
}

pub fn in_pod(pod: PodSpec<'_>, cx: &mut Context<'_>) {
    let spec = pod.0;
    if spec.get("shareProcessNamespace").is_set() && spec.get("hostPID").is_set() {
        checks::conflict(spec.get("shareProcessNamespace"), spec.get("hostPID"), cx);
    }
    match spec.get("hostUsers").bool_or(true) {
        Some(false) => gates::under(behaviour::USER_NAMESPACES, cx, |cx| with_own_users(pod, cx)),
        Some(true) if behaviour::PROC_MOUNT.holds_in(cx.version) => {
            for mount in pod.all_containers().map(|container| container.get("securityContext").get("procMount")) {
                if mount.str() == Some("Unmasked") {
                    cx.report(Rule::ForbiddenField, mount, "`procMount: Unmasked` needs `hostUsers: false` in the pod");
                }
            }
        }
        _ => {}
    }
}

fn with_own_users(pod: PodSpec<'_>, cx: &mut Context<'_>) {
    let shared = ["hostNetwork", "hostPID", "hostIPC"].map(|name| pod.0.get(name));
    let devices = pod.all_containers().map(|container| container.get("volumeDevices"));
    let refuses_devices = behaviour::NO_DEVICES_IN_USER_NAMESPACES.holds_in(cx.version);
    for field in shared.into_iter().chain(devices.filter(|_| refuses_devices)).filter(|field| field.is_set()) {
        checks::forbidden(field, "when `hostUsers` is false", cx);
        if field.name() == "hostNetwork" {
            gates::would_allow(field, behaviour::HOST_NETWORK_IN_USER_NAMESPACES, cx);
        }
    }
}
