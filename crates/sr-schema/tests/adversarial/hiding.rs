use serde_json::{Value, json};
use sr_model::{Endpoint, ErrorCode, RawOutput};
use sr_schema::{
    Fields, Hidden,
    ResponseMode::{Selected, Strict, Warn},
};

use crate::support::*;

const HIDE: &[&str] = &["customer.ssn"];

fn orders() -> Endpoint {
    let customer = json!({
        "properties": {"name": {}, "ssn": {"type": "string", "description": "The ssn."}},
        "required": ["ssn"],
        "examples": [{"ssn": "123"}],
    });
    let order = object(
        json!({"id": {}, "customer": {"anyOf": [reference("Customer"), {"type": "array"}]}}),
    );
    returning(reference("Order"), json!({"Order": order, "Customer": customer}))
}

#[test]
fn a_hidden_field_is_gone_whatever_is_selected_and_whatever_shape_arrives() {
    let customer = json!({"name": "n", "ssn": "000-00-0000"});
    for reply in [
        json!({"customer": customer}),
        json!([{"customer": [customer]}]),
        json!({"customer.ssn": "000"}),
    ] {
        for fields in [&[][..], &["customer"]] {
            let output =
                receive(&orders(), RawOutput::new(reply.clone()), fields, HIDE, Warn).unwrap();
            assert!(!format!("{output:?}").contains("000"), "{output:?}");
        }
    }
    let output = receive(
        &orders(),
        RawOutput::new(json!({"customer": customer})),
        &["customer"],
        HIDE,
        Strict,
    );
    assert_eq!(output.unwrap().data, json!({"customer": {"name": "n"}}));
}

#[test]
fn a_hidden_field_looks_like_one_that_does_not_exist() {
    let endpoint = orders();
    let fields = Fields::new(&endpoint).hiding(&Hidden::new(HIDE.iter().copied()));
    let (hidden, missing) =
        (fields.get("customer.ssn").unwrap_err(), fields.get("customer.ssm").unwrap_err());
    assert_eq!(hidden.code(), ErrorCode::UnknownField);
    assert_eq!(json!(hidden).to_string().replace("ssn", "ssm"), json!(missing).to_string());
    assert_eq!(fields.list(9).len(), 3);
    assert!(!format!("{:?}", fields.list(9)).contains("ssn"));
}

#[test]
fn the_output_schema_never_names_it() {
    let schema = Hidden::new(["id"]).union(&Hidden::new(["customer.ssn"])).output_schema(&orders());
    let text = schema.unwrap().to_string();
    assert!(text.contains("name") && !text.contains("ssn") && !text.contains("\"id\""), "{text}");
}

#[test]
fn validation_messages_never_name_it() {
    for customer in [json!({"ssn": 123_456}), json!({})] {
        let get = |mode| {
            receive(&orders(), RawOutput::new(json!({"customer": customer})), &[], HIDE, mode)
        };
        assert_eq!(get(Strict).unwrap_err().code(), ErrorCode::InvalidResponse);
        assert!(get(Selected).is_ok());
        let said = format!("{:?}", [Strict, Selected, Warn].map(get));
        assert!(!said.contains("ssn") && !said.contains("123"), "{said}");
    }
}

#[test]
fn upstream_errors_and_unstructured_results_are_scrubbed() {
    let scrubbed = |mut value: Value| {
        Hidden::new(HIDE.iter().copied()).scrub(&mut value);
        value
    };
    for excerpt in [
        json!({"conflict": {"SSN": "000-00-0000"}, "message": "000-00-0000 is taken"}),
        json!({"errors": [{"field": "customer.ssn", "rejected": "000-00-0000"}]}),
        json!({"detail": [{"loc": ["body", "ssn"], "input": "000 00 0000"}]}),
        json!(r#"{"customer": {"ssn": "000-00-0000", "na…"#),
    ] {
        let text = scrubbed(excerpt.clone()).to_string().to_lowercase();
        assert!(!text.contains("000") && !text.contains("ssn"), "{text}");
        let output = receive(&orders(), RawOutput::opaque(excerpt), &[], HIDE, Strict).unwrap();
        assert!(!output.data.to_string().contains("000") && !output.warnings.is_empty());
    }
    let harmless = json!({"message": "lessness is taken", "code": 7, "base64": "/ssn".repeat(99)});
    assert_eq!(scrubbed(harmless.clone()), harmless);
}

#[test]
fn a_value_is_found_as_a_number_and_beside_a_label_that_was_cut_off() {
    for mut said in [
        json!({"ssn": 111_223_333, "given": 111_223_333}),
        json!({"errors": [{"rejected": "111223333", sr_model::text::CUT: null}]}),
        json!({"why": "111223333 is taken", "at": {"got": "111223333", sr_model::text::CUT: null}}),
    ] {
        assert!(Hidden::new(["ssn"]).scrub(&mut said));
        assert!(!said.to_string().contains("111223333"), "{said}");
    }
}

#[test]
fn a_result_without_a_schema_and_a_paging_link_are_scrubbed() {
    let mut output = RawOutput::new(json!({"user": {"ssn": "111-22-3333", "id": 7}}));
    output.headers.insert("link".into(), "</users?after_ssn=111-22-3333>".into());
    output.headers.insert("x-total".into(), "2".into());
    let endpoint = crate::support::taking(json!({}), json!({}));
    let output = receive(&endpoint, output, &[], &["ssn"], Strict).unwrap();
    assert_eq!(output.data, json!({"user": {"id": 7}}));
    assert_eq!(json!(output.headers), json!({"x-total": "2"}));
}

fn people() -> Endpoint {
    let user = object(json!({"name": {}, "ssn": {"type": "string"}, "manager": reference("User")}));
    let by_id = json!({"type": "object", "additionalProperties": reference("User")});
    let all = json!({"ssn": {}, "data": {"items": reference("User")}, "by_id": by_id, "extra": {}});
    returning(object(all), json!({"User": user}))
}

#[test]
fn a_name_can_be_hidden_at_any_depth() {
    let text = r#"{"ssn":"000","data":[{"name":"n","manager":{"s\u0073n":"000"}}],
        "by_id":{"u":{"ssn":"000","ssn":"000"}},"extra":[[{"a.ssn":"000"}],"{\"ssn\":\"000\"}"]}"#;
    for fields in [&[][..], &["data", "by_id.u", "extra"]] {
        let answer = receive_bytes(&people(), text, fields, &["**.ssn"], Strict).unwrap().to_json();
        assert!(answer.contains("name") && !answer.contains("000"), "{answer}");
    }
    for id in ["ssn", "data[].manager.ssn", "by_id.u.ssn", "extra.ssn.first"] {
        let refusal = receive_bytes(&people(), text, &[id], &["**.ssn"], Strict).unwrap_err();
        assert_eq!(refusal.code(), ErrorCode::UnknownField);
    }
    let (endpoint, hidden) = (people(), Hidden::new(["**.ssn"]));
    let listed = Fields::new(&endpoint).hiding(&hidden).list(99);
    assert!(!format!("{listed:?} {:?}", hidden.output_schema(&endpoint)).contains("ssn"));
    assert!(
        Fields::new(&endpoint).contains("**.manager.ssn")
            && !Fields::new(&endpoint).contains("**.sn")
    );
}

#[test]
fn the_other_places_of_a_hidden_name_are_found() {
    let places = Hidden::new(["ssn"]).other_places(&people(), "ssn");
    assert_eq!(places[..2], ["data[].ssn", "by_id.*.ssn"]);
}

#[test]
fn under_warn_a_hidden_field_is_gone_from_a_reply_of_any_shape() {
    for text in [
        r#"{"result":{"customer":{"ssn":"000"}}}"#,
        r#"{"customer":{"0":{"ssn":"000"}}}"#,
        r#"{"Customer":{"SSN":"000"}}"#,
        r#"{"customer":"{\"ssn\":\"000\"}"}"#,
        r#"{"customer":{"ssn":"000"}} {"customer":{"ssn":"000"}}"#,
    ] {
        let answer = receive_bytes(&orders(), text, &[], HIDE, Warn).unwrap().to_json();
        assert!(!answer.contains("000") && !answer.contains("ssn"), "{answer}");
    }
    let declared =
        receive_bytes(&people(), r#"{"ssn":"0","data":[{"ssn":"1"}]}"#, &[], &["ssn"], Warn);
    assert_eq!(declared.unwrap().data.to_value().unwrap(), json!({"data": [{"ssn": "1"}]}));
}

#[test]
fn a_reply_that_cannot_be_parsed_is_withheld_where_fields_are_hidden() {
    for text in ["customer 000-00-0000", r#"{"customer":{"ssn":"000-00-0000""#] {
        let endpoint = returning(json!({}), json!({}));
        let refusal = receive_bytes(&endpoint, text, &[], HIDE, Warn).unwrap_err();
        assert_eq!(refusal.code(), ErrorCode::InvalidResponse);
        assert!(!format!("{refusal:?}").contains("000"));
    }
}

#[test]
fn a_hidden_name_is_recognised_with_other_separators_and_after_an_escape() {
    let hidden = Hidden::new(["creditCard", "api-key", "_id"]);
    for mut said in [
        json!({"credit_card": "000"}),
        json!({"ApiKey": "000"}),
        json!("CREDIT-CARD 000 is taken"),
        json!("/login?to=%2Fpay%3FcreditCard%3D000"),
        json!("/login?to=%252Fpay%253Fapi_key%253D000"),
        json!(r"{\u0022creditCard\u0022:000"),
        json!(r"bad\n_id=000"),
    ] {
        assert!(hidden.scrub(&mut said) && !said.to_string().contains("000"), "{said}");
    }
    for mut said in [json!({"id": 1, "creditCards": 2}), json!("no id, 5%discreditcard, rapikey")] {
        assert!(!hidden.scrub(&mut said), "{said}");
    }

    let endpoint = returning(object(json!({"creditCard": {}})), json!({}));
    let nested = json!(json!({"CreditCard": "000"}).to_string()).to_string();
    let mut output = RawOutput::new(json!({"data": {"credit_card": "000"}, "raw": nested}));
    output.headers.insert("x-credit-card".into(), "000".into());
    let output = receive(&endpoint, output, &[], &["creditCard"], Warn).unwrap();
    assert!(!format!("{output:?}").contains("000"), "{output:?}");
}

#[test]
fn text_in_another_character_set_does_not_pass_as_bytes() {
    let endpoint = taking(json!({}), json!({}));
    let received = |media_type, bytes: &'static [u8]| {
        let blob = RawOutput::opaque(sr_schema::Blob::new(media_type, bytes).to_value());
        receive(&endpoint, blob, &[], &["ssn"], Strict).unwrap().data
    };
    assert_eq!(received("application/xml", b"<a>\xe9</a><ssn>000</ssn>"), "[withheld]");
    assert!(received("image/png", b"\x89PNG\0 ssn ").get("base64").is_some());
}
