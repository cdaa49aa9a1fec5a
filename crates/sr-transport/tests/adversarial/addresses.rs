//! Ranges are judged on the pure check. Whatever goes through a client points at a mock.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use sr_demo::Mock;
use sr_model::{ErrorCode, Outcome, Result};
use sr_transport::{AddressPolicy, ClientBuilder, HostPattern, Network, ProxySettings, Request};

use crate::support::{Loopback, builder};

fn public_only() -> AddressPolicy {
    AddressPolicy::new(Network::PublicOnly, None)
}

fn allowing(hosts: &[&str]) -> AddressPolicy {
    AddressPolicy::new(Network::Any, Some(hosts.iter().map(|host| host.parse().unwrap()).collect()))
}

fn admits(policy: &AddressPolicy, host: &str, address: &str) -> bool {
    policy.check(host, address.parse().unwrap()).is_ok()
}

async fn reach(builder: ClientBuilder, host: &str, mock: &Mock) -> Result<()> {
    let url = format!("http://{host}:{}/", mock.address().port()).parse()?;
    builder.build()?.send(Request::get(&url)).await.map(drop)
}

#[test]
fn public_only_refuses_every_special_range_in_every_form() {
    let v4 = "0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.9.9.9 169.254.0.1 \
              172.16.0.0 172.31.255.255 192.0.0.8 192.0.2.1 192.168.1.1 198.18.0.0 198.19.255.255 \
              224.0.0.1 240.0.0.1 255.255.255.255";
    let embedded =
        v4.split(' ').flat_map(|a| [a.into(), format!("::ffff:{a}"), format!("64:ff9b::{a}")]);
    let v6 = ":: ::1 ::127.0.0.1 fc00::1 fd12::1 fe80::1 fec0::1 ff02::1 64:ff9b:1::1 2001::1 \
              2001:db8::1 3fff::1 2002:7f00:1:: 2002:c000:201::";
    for address in embedded.chain(v6.split(' ').map(String::from)) {
        assert!(!admits(&public_only(), "a.test", &address), "{address}");
        assert!(admits(&AddressPolicy::default(), "a.test", &address), "{address}");
    }
    let neighbours = "9.255.255.255 100.63.255.255 100.128.0.0 172.32.0.0 198.20.0.0 223.255.255.255 \
                      ::ffff:11.0.0.1 64:ff9b::11.0.0.1 2002:b00:1:: 2001:200::1 2600::1";
    for address in neighbours.split(' ') {
        assert!(admits(&public_only(), "a.test", address), "{address}");
    }
}

#[test]
fn an_allowlist_matches_whole_labels_and_ranges() {
    let policy = allowing(&["api.shop.test", "*.CDN.test", "10.1.0.0/16", "[::1]", "*.0.0.1"]);
    for host in ["api.shop.test", "API.shop.test.", "a.cdn.test", "a.b.cdn.test"] {
        assert!(admits(&policy, host, "192.0.2.1"), "{host}");
    }
    for host in
        ["shop.test", "a.api.shop.test", "api.shop.test.evil.test", "cdn.test", "evilcdn.test"]
    {
        assert!(!admits(&policy, host, "192.0.2.1"), "{host}");
    }
    for (address, allowed) in
        [("10.1.2.3", true), ("::ffff:10.1.2.3", true), ("::1", true), ("10.0.0.1", false)]
    {
        assert_eq!(admits(&policy, address, address), allowed, "{address}");
    }
    assert!(!admits(&allowing(&[]), "a.test", "192.0.2.1"));
    for entry in ["", "*", "*.", "*.*.test", "a*.test", "a..test", "a.test:80", "https://a.test"] {
        assert_eq!(entry.parse::<HostPattern>().unwrap_err().code(), ErrorCode::InvalidConfig);
    }
}

#[test]
fn an_allowed_name_still_has_to_be_public() {
    let policy = AddressPolicy::new(Network::PublicOnly, Some(vec!["a.test".parse().unwrap()]));
    assert!(!admits(&policy, "a.test", "10.0.0.1"));
}

#[tokio::test]
async fn literals_and_resolved_names_are_refused_before_any_connection() {
    let mock = Mock::start().unwrap();
    for policy in [public_only(), allowing(&["other.test"]), allowing(&["10.0.0.0/8"])] {
        for host in ["127.0.0.1", "[::ffff:127.0.0.1]", "innocent.test", "2130706433"] {
            let error =
                reach(builder().address_policy(policy.clone()), host, &mock).await.unwrap_err();
            assert_eq!(
                (error.code(), error.outcome()),
                (ErrorCode::NetworkDenied, Outcome::NotSent)
            );
            assert!(!error.is_transient());
        }
    }
    assert_eq!(mock.connections(), 0);
}

#[tokio::test]
async fn the_checked_answer_is_the_one_dialled_and_a_refused_name_is_not_looked_up() {
    let mock = Mock::start().unwrap();
    for (entry, lookups) in [("a.test", 1), ("127.0.0.0/8", 1), ("b.test", 0)] {
        let resolver = Arc::new(Loopback::default());
        let builder = builder().address_policy(allowing(&[entry])).resolver(resolver.clone());
        assert_eq!(reach(builder, "a.test", &mock).await.is_ok(), lookups == 1);
        assert_eq!(resolver.0.load(Ordering::Relaxed), lookups);
    }
    assert_eq!(mock.requests().len(), 2);
}

#[tokio::test]
async fn a_proxy_is_no_way_around_the_policy() {
    let proxy = Mock::start().unwrap();
    let settings = ProxySettings::url(proxy.url(""));
    let vouched = settings.clone().enforces_public_only();
    for (policy, settings, host) in [
        (public_only(), &settings, "a.test"),
        (public_only(), &vouched, "127.0.0.1"),
        (allowing(&["b.test", "127.0.0.0/8"]), &settings, "a.test"),
    ] {
        let builder = builder().address_policy(policy).proxy(settings.clone());
        assert_eq!(
            reach(builder, host, &proxy).await.unwrap_err().code(),
            ErrorCode::NetworkDenied
        );
    }
    assert_eq!(proxy.connections(), 0);
    reach(builder().address_policy(public_only()).proxy(vouched), "a.test", &proxy).await.unwrap();
    assert_eq!(proxy.requests().len(), 1);
}
