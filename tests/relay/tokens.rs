//! Join tokens as other issuers make them. They are signed here without the library that checks them.

use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use ring::hmac;
use serde_json::{Value, json};
use sync_core::wire::Refusal;
use sync_relay::{Hooks, JoinTokens, RelayConfig, TokenError};

use crate::network::*;

const SECRET: &[u8] = b"a secret for tests, and nothing else";

fn tokens() -> JoinTokens {
    JoinTokens::new(SECRET).unwrap()
}

fn seconds_from_now(seconds: f64) -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64() + seconds
}

/// A good token, with these keys added or replaced.
fn signed(header: Value, claims: Value) -> String {
    let encode = |mut base: Value, changes: Value| {
        base.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        BASE64.encode(base.to_string())
    };
    let good = json!({"sub": "ada", "room": "arena", "exp": seconds_from_now(3600.0) as u64});
    let message = format!("{}.{}", encode(json!({"alg": "HS256"}), header), encode(good, claims));
    let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, SECRET), message.as_bytes());
    format!("{message}.{}", BASE64.encode(tag))
}

/// Why the relay refuses the token, if it does.
fn refusal(tokens: JoinTokens, token: String) -> Option<String> {
    let hooks = Hooks::default().on_join(move |request| tokens.admit(request));
    let mut network = Network::with(RelayConfig::default(), hooks, &[]);
    network.join(named("").with_token(token), None);
    network.wait(100.0);
    (network.hub.stats().players == 0).then(|| {
        let (refusal, detail) = network.peers[0].refusal();
        assert_eq!(refusal, Refusal::Denied);
        detail.to_string()
    })
}

#[track_caller]
fn check(tokens: JoinTokens, cases: &[(Value, Option<&str>)]) {
    for (claims, cause) in cases {
        match (refusal(tokens.clone(), signed(json!({}), claims.clone())), cause) {
            (Some(detail), Some(cause)) => assert!(detail.contains(cause), "{claims}: {detail}"),
            (detail, cause) => assert_eq!(detail.as_deref(), *cause, "{claims}"),
        }
    }
}

#[test]
fn the_issuers_clock_may_be_off_by_the_skew_and_no_more() {
    for (tokens, within, beyond) in
        [(tokens(), 15.0, 45.0), (tokens().with_clock_skew(Duration::from_mins(5)), 280.0, 320.0)]
    {
        let cases = [
            (json!({"nbf": seconds_from_now(within)}), None),
            (json!({"exp": seconds_from_now(-within)}), None),
            (json!({"nbf": seconds_from_now(beyond)}), Some("not valid yet")),
            (json!({"exp": seconds_from_now(-beyond)}), Some("expired")),
        ];
        check(tokens, &cases);
    }
    check(
        tokens().with_clock_skew(Duration::ZERO),
        &[(json!({"exp": seconds_from_now(-2.0)}), Some("expired"))],
    );
    check(tokens().with_clock_skew(Duration::MAX), &[(json!({"exp": 1}), Some("expired"))]);
}

#[test]
fn a_claim_of_the_wrong_type_or_an_empty_one_is_refused() {
    let later = (seconds_from_now(3600.0) as u64).to_string();
    let cases = [
        (json!({"nbf": later}), Some("`nbf`")),
        (json!({"exp": later}), Some("`exp`")),
        (json!({"exp": null}), Some("`exp`")),
        (json!({"aud": 7}), Some("`aud`")),
        (json!({"room": ""}), Some("`room` is empty")),
        (json!({"sub": ""}), Some("not empty")),
        (json!({"iat": 1, "jti": "other claims are ignored"}), None),
    ];
    check(tokens(), &cases);
    assert_eq!(tokens().issue("ada", "", SystemTime::now()), Err(TokenError::EmptyRoom));
}

#[test]
fn an_audience_is_required_if_one_is_expected_and_refused_if_not() {
    let expecting = tokens().with_audience("relay");
    let cases = [
        (json!({"aud": "relay"}), None),
        (json!({"aud": ["shop", "relay"]}), None),
        (json!({"aud": "shop"}), Some("does not name this relay")),
        (json!({"aud": []}), Some("does not name this relay")),
        (json!({}), Some("`aud` is missing")),
    ];
    check(expecting.clone(), &cases);
    let issued = expecting.issue("ada", "arena", SystemTime::now() + Duration::from_hours(1)).unwrap();
    assert_eq!(refusal(expecting, issued.clone()), None);
    assert!(refusal(tokens(), issued).unwrap().contains("meant for something else"));
}

#[test]
fn an_unknown_header_is_ignored_unless_it_is_critical() {
    let outcome = |header| refusal(tokens(), signed(header, json!({})));
    assert_eq!(outcome(json!({"kid": "2026", "version": 2})), None);
    assert!(outcome(json!({"version": 2, "crit": ["version"]})).unwrap().contains("`crit`"));
    assert!(outcome(json!({"alg": "HS512"})).unwrap().contains("not an HS256 JWT"));
}
