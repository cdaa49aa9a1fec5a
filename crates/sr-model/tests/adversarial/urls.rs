use sr_model::{ErrorCode, Url};

#[test]
fn unsafe_urls_are_refused_without_being_quoted() {
    for text in [
        "https://user:hunter2@api.example/",
        "https://hunter2@api.example/",
        "https://api.example\\@hunter2.example/",
        "https://api.example:99999/hunter2",
        "https://api.example:0/hunter2",
        "https://api%2Eexample/hunter2",
        "https://api.example\r\nhunter2/",
        "https:///hunter2",
        "file:///hunter2",
        "hunter2",
    ] {
        let error = Url::parse(text).unwrap_err();
        assert_eq!(error.code(), ErrorCode::NetworkDenied, "{text}");
        assert!(!format!("{error:?}").contains("hunter2"), "{text}");
    }
}

#[test]
fn a_reference_is_held_to_the_same_rules() {
    let base = Url::parse("https://api.example/v1/spec").unwrap();
    assert_eq!(base.join("//u:p@api.example/").unwrap_err().code(), ErrorCode::NetworkDenied);
    assert_ne!(base.join("//other.example/").unwrap().origin(), base.origin());
    assert_eq!(base.join("../a b#{c}").unwrap().as_str(), "https://api.example/a%20b");
}

#[test]
fn origins_are_equal_only_in_scheme_host_and_port() {
    let origin = |text| Url::parse(text).unwrap().origin().clone();
    assert_eq!(origin("HTTPS://API.example:443/a"), origin("https://api.example"));
    for other in ["http://api.example:443", "https://api.example:444", "https://api.example.evil"] {
        assert_ne!(origin(other), origin("https://api.example"));
    }
}

#[test]
fn query_values_are_never_printed() {
    let url = Url::parse("https://api.example/spec?key=hunter2&hunter3&f[a]=b=c").unwrap();
    assert_eq!(url.to_string(), "https://api.example/spec?key=***&***&f%5Ba%5D=***");
    assert!(!format!("{url:?}").contains("hunter"));
}
