//! Addresses, ranges and URLs.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{Answer, Function, STRINGS, Signatures, function, method, on};
use crate::cel::eval::Runtime;
use crate::cel::types::Type as T;
use crate::cel::value::{Data, Data::*, Halt, MapKind};
use crate::syntax::uri::Uri;

pub(super) const IP: T<'static> = T::Named("IP");
pub(super) const CIDR: T<'static> = T::Named("CIDR");
const URL: T<'static> = T::Named("URL");
const SINCE: u8 = 31;
const TEXT_TEST: Signatures = &[&[T::String, T::Bool]];
const IP_TEST: Signatures = &[&[IP, T::Bool]];
const URL_PART: Signatures = &[&[URL, T::String]];

pub const FUNCTIONS: &[Function] = &[
    function("ip", &[&[T::String, IP]], on!(_, [text @ String(_)] => Ip(address(text)?))).since(SINCE),
    function("isIP", TEXT_TEST, on!(_, [text @ String(_)] => Bool(address(text).is_ok()))).since(SINCE),
    function("ip.isCanonical", TEXT_TEST, on!(_, [String(text)] => Bool(address(String(text))?.to_string() == text)))
        .since(SINCE),
    method("family", &[&[IP, T::Int]], on!(_, [Ip(ip)] => Int(if ip.is_ipv4() { 4 } else { 6 }))).since(SINCE),
    method("isUnspecified", IP_TEST, on!(_, [Ip(ip)] => Bool(ip.is_unspecified()))).since(SINCE),
    method("isLoopback", IP_TEST, on!(_, [Ip(ip)] => Bool(ip.is_loopback()))).since(SINCE),
    method("isLinkLocalUnicast", IP_TEST, on!(_, [Ip(ip)] => Bool(is_link_local(ip)))).since(SINCE),
    method(
        "isLinkLocalMulticast",
        IP_TEST,
        on!(_,
            [Ip(IpAddr::V4(ip))] => Bool(ip.octets().starts_with(&[224, 0, 0])),
            [Ip(IpAddr::V6(ip))] => Bool(ip.segments()[0] & 0xff0f == 0xff02),
        ),
    )
    .since(SINCE),
    method(
        "isGlobalUnicast",
        IP_TEST,
        on!(_, [Ip(ip)] => {
            let is_broadcast = ip == IpAddr::from([255; 4]);
            Bool(!(is_broadcast || ip.is_unspecified() || ip.is_loopback() || ip.is_multicast() || is_link_local(ip)))
        }),
    )
    .since(SINCE),
    function(
        "cidr",
        &[&[T::String, CIDR]],
        on!(_, [text @ String(_)] => range(text).map(|net| Cidr(net.addr(), net.prefix_len()))?),
    )
    .since(SINCE),
    function("isCIDR", TEXT_TEST, on!(_, [text @ String(_)] => Bool(range(text).is_ok()))).since(SINCE),
    method(
        "containsIP",
        &[&[CIDR, IP, T::Bool], &[CIDR, T::String, T::Bool]],
        on!(_, [outer @ Cidr(..), inner] => Bool(range(outer)?.contains(&address(inner)?))),
    )
    .since(SINCE),
    method(
        "containsCIDR",
        &[&[CIDR, CIDR, T::Bool], &[CIDR, T::String, T::Bool]],
        on!(_, [outer @ Cidr(..), inner] => Bool(range(outer)?.contains(&range(inner)?))),
    )
    .since(SINCE),
    method("ip", &[&[CIDR, IP]], on!(_, [Cidr(ip, _)] => Ip(ip))).since(SINCE),
    method("masked", &[&[CIDR; 2]], on!(_, [cidr @ Cidr(_, bits)] => Cidr(range(cidr)?.network(), bits))).since(SINCE),
    method("prefixLength", &[&[CIDR, T::Int]], on!(_, [Cidr(_, bits)] => Int(bits.into()))).since(SINCE),
    function(
        "url",
        &[&[T::String, URL]],
        on!(rt, [String(text)] => {
            let url = Uri::parse_absolute(text).and(Uri::parse(text));
            Url(rt.arena.alloc(url.ok_or(Halt::Failed("it converts text that is not a URL"))?))
        }),
    ),
    function("isURL", TEXT_TEST, on!(_, [String(text)] => Bool(Uri::parse_absolute(text).is_some()))),
    method("getScheme", URL_PART, on!(rt, [Url(url)] => rt.string(&url.scheme.to_ascii_lowercase())?)),
    method("getHost", URL_PART, on!(_, [Url(url)] => String(url.host))),
    method("getHostname", URL_PART, on!(_, [Url(url)] => String(url.hostname_and_port().0))),
    method("getPort", URL_PART, on!(_, [Url(url)] => String(url.hostname_and_port().1))),
    method("getEscapedPath", URL_PART, on!(rt, [Url(url)] => rt.string(&url.escaped_path())?)),
    method("getQuery", &[&[URL, T::Map(&T::String, &STRINGS)]], on!(rt, [Url(url)] => query(rt, url)?)),
];

/// Stricter than the server's older fields: no leading zeros, and no IPv4 inside IPv6.
fn address(value: Data<'_>) -> Result<IpAddr, Halt<'_>> {
    match value {
        Ip(ip) => Ok(ip),
        String(text) => {
            let ip = text.parse().ok().filter(|ip: &IpAddr| ip.to_canonical() == *ip);
            ip.ok_or(Halt::Failed("it converts text that is not an IP address"))
        }
        _ => Err(Halt::MISMATCH),
    }
}

fn range(value: Data<'_>) -> Result<IpNet, Halt<'_>> {
    let parts = match value {
        Cidr(ip, bits) => Some((ip, bits)),
        String(text) => text.split_once('/').and_then(|(ip, bits)| {
            let is_plain = bits == "0" || !bits.starts_with(['0', '+']);
            address(String(ip)).ok().zip(bits.parse().ok().filter(|_| is_plain))
        }),
        _ => return Err(Halt::MISMATCH),
    };
    parts.and_then(|(ip, bits)| IpNet::new(ip, bits).ok()).ok_or(Halt::Failed("it converts text that is not a CIDR"))
}

fn is_link_local(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_unicast_link_local(),
    }
}

fn query<'a>(rt: &mut Runtime<'a>, url: &Uri<'_>) -> Answer<'a> {
    let mut groups = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (key, value) in url::form_urlencoded::parse(url.query.unwrap_or_default().as_bytes()) {
        groups.entry(key).or_default().push(rt.string(&value)?);
    }
    let mut entries = Vec::new();
    for (key, values) in groups {
        entries.push((rt.string(&key)?.into(), rt.list(values)?.into()));
    }
    Ok(Map(rt.arena.alloc_slice_copy(&entries), MapKind::Map))
}
