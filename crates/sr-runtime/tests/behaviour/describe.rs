use serde_json::{Map, Value, json};
use sr_runtime::*;

use crate::support::*;

fn members(count: usize, schema: impl Fn(usize) -> Value) -> Map<String, Value> {
    (0..count).map(|number| (format!("member_{number}"), schema(number))).collect()
}

/// One endpoint with `count` arguments, each a wide recursive object, which it also returns.
async fn sprawling(count: usize) -> Router {
    let text = "설명 \"quoted\" ".repeat(40);
    let node = members(12, |number| match number % 3 {
        0 => json!({"oneOf": [{"$ref": "#/$defs/Node"}, {"type": "null"}], "description": text}),
        1 => json!({"type": "array", "items": {"$ref": "#/$defs/Node"}, "description": text}),
        _ => json!({"enum": (0..100).collect::<Vec<_>>(), "description": text}),
    });
    let parameters: Vec<_> = members(count, |_| json!({"$ref": "#/$defs/Node"}))
        .into_iter()
        .enumerate()
        .map(|(number, (name, schema))| json!({"name": name, "wire_name": name, "location": "argument", "required": number + 1 == count, "schema": schema}))
        .collect();
    let output = json!({"properties": members(300, |_| json!({"$ref": "#/$defs/Node"}))});
    let contract = json!({"name": "big", "definitions": {"Node": {"type": "object", "properties": node}}, "endpoints": [{
        "name": "op", "effect": "read_only", "description": text.repeat(20),
        "parameters": parameters, "outputs": [{"schema": output}],
    }]});
    let router = Router::builder().build().unwrap();
    router.add(Upstream::serving(contract).source(json!({}))).await.unwrap();
    router
}

#[tokio::test]
async fn a_small_endpoint_is_described_whole() {
    let (router, _) = open(Router::builder(), json!({})).await;
    let properties = json!({"id": {"type": "integer"}, "tenant": {"type": "string"}});
    let expected = json!({
        "route": "shop.getOrder", "description": "Read an order", "effect": "read_only",
        "input_schema": {"type": "object", "properties": properties, "additionalProperties": false},
        "fields": [
            {"id": "id", "type": "integer", "identifier": true}, {"id": "customer", "type": "object"},
            {"id": "customer.name", "type": "string"}, {"id": "customer.ssn", "type": "string"},
        ],
    });
    assert_eq!(json!(router.describe("shop.getOrder").unwrap()), expected);
}

#[tokio::test]
async fn any_description_fits_its_bound_and_says_what_was_cut() {
    for arguments in [1, 20, 2_000] {
        let router = sprawling(arguments).await;
        for bound in [2_000, Describe::DEFAULT_MAX_BYTES] {
            let described = router.describe(Describe::new("big.op").max_bytes(bound)).unwrap();
            let text = json!(described).to_string();
            assert!(text.len() <= bound, "{} bytes for {arguments} arguments", text.len());
            assert!(described.cut.len() == 3 && !described.fields.is_empty(), "{text}");
            assert!(!text.contains("$ref") && !text.contains("oneOf"), "{text}");
            assert_eq!(
                described.input_schema["required"],
                json!([format!("member_{}", arguments - 1)])
            );
        }
    }
}

#[tokio::test]
async fn what_was_cut_can_be_asked_for() {
    let router = sprawling(20).await;
    let ask = || Describe::new("big.op");

    let argument = router.describe(ask().argument("member_3.member_1[].member_2")).unwrap();
    let inner = "/properties/member_3/properties/member_1/items/properties/member_2/enum/99";
    assert_eq!(argument.input_schema.pointer(inner), Some(&json!(99)));
    let error = router.describe(ask().argument("membr_3")).unwrap_err();
    assert_eq!(
        (error.code(), error.help()),
        (ErrorCode::InvalidArguments, Some("did you mean `member_3`?"))
    );

    let fields = router.describe(ask().fields_under("member_299")).unwrap().fields;
    assert!(fields.len() >= 12 && fields.iter().all(|field| field.id.starts_with("member_299.")));

    let whole = router.describe(ask().max_bytes(1_000_000)).unwrap().input_schema;
    assert_eq!(whole, router.view(None).route("big.op").unwrap().input_schema());
    assert!(whole["$defs"]["Node"].is_object());
}

#[tokio::test]
async fn deeper_fields_are_given_up_before_the_meaning_of_shallow_ones() {
    let inner = members(50, |_| json!({"type": "string"}));
    let outer = members(20, |_| json!({"description": "What it means.", "properties": inner}));
    let mut contract = shop();
    contract["endpoints"][0]["outputs"] = json!([{"schema": {"properties": outer}}]);
    let router = Router::builder().build().unwrap();
    router.add(Upstream::serving(contract).source(json!({}))).await.unwrap();

    let fields = router.describe("shop.getOrder").unwrap().fields;
    assert!(fields[..20].iter().all(|field| field.description == "What it means."));
    assert!((21..1020).contains(&fields.len()));
}

/// The default description of an endpoint with this contract, which must fit the default bound.
async fn described(definitions: Value, parameters: Value, output: Value) -> Description {
    let contract = json!({"name": "s", "definitions": definitions, "endpoints": [{
        "name": "op", "effect": "read_only", "parameters": parameters, "outputs": [{"schema": output}],
    }]});
    let router = Router::builder().build().unwrap();
    router.add(Upstream::serving(contract).source(json!({}))).await.unwrap();
    let description = router.describe("s.op").unwrap();
    assert!(json!(description).to_string().len() <= 4_000);
    description
}

fn parameter(name: &str, location: &str, schema: Value) -> Value {
    json!({"name": name, "wire_name": name, "location": location, "required": false, "schema": schema})
}

#[tokio::test]
async fn an_outline_keeps_what_tells_the_variants_of_a_body_apart() {
    for (variants, width) in [(2, 40), (30, 40)] {
        let text = json!({"type": "string", "description": "One ordinary sentence about it."});
        let definitions = members(variants, |number| {
            let tag = json!({"properties": {"kind": {"enum": [number]}}, "required": ["kind"]});
            json!({"allOf": [tag, {"properties": members(width, |_| text.clone())}]})
        });
        let branches: Vec<_> =
            definitions.keys().map(|name| json!({"$ref": format!("#/$defs/{name}")})).collect();
        let body = json!({"oneOf": branches, "discriminator": {"propertyName": "kind"}});
        let parameters = json!([parameter("body", "body", body)]);
        let described = described(definitions.into(), parameters, json!({})).await;
        let body = &described.input_schema["properties"]["body"];
        assert_eq!(
            (described.cut.len(), &body["discriminator"]["propertyName"]),
            (1, &json!("kind"))
        );
        for number in 0..variants {
            assert_eq!(body["oneOf"][number]["properties"]["kind"], json!({"const": number}));
        }
    }
}

#[tokio::test]
async fn vendor_extensions_are_left_out_but_not_arguments_with_such_names() {
    let schema =
        json!({"x-go-name": "Filter", "properties": {"x-id": {"x-order": 1, "x-unit": "m"}}});
    let described = described(json!({}), json!([parameter("x-to", "argument", schema)]), json!({}));
    let expected = json!({"x-to": {"properties": {"x-id": {"x-unit": "m"}}}});
    assert_eq!(described.await.input_schema["properties"], expected);
}

#[tokio::test]
async fn every_argument_comes_before_any_field() {
    let text = || json!({"type": "string", "description": "One ordinary sentence about it."});
    let parameters = (0..90).map(|n| parameter(&format!("arg_{n}"), "argument", text())).collect();
    let described =
        described(json!({}), parameters, json!({"properties": members(90, |_| text())}));
    assert_eq!(described.await.input_schema["properties"]["arg_89"], json!({"type": "string"}));
}

#[tokio::test]
async fn the_names_of_nested_records_come_before_their_details() {
    let record = |label: &str| {
        let mut all = members(60, |_| json!({"type": "boolean"}));
        all.extend([label, "id"].map(|name| (name.to_owned(), json!({"type": "string"}))));
        json!({"type": "object", "properties": all})
    };
    let issue = json!({"properties": {
        "id": {}, "assignee": record("login"), "labels": {"type": "array", "items": record("name")},
    }});
    let page = json!({"properties": {"total": {}, "items": {"type": "array", "items": issue}}});
    for (output, above) in [(issue, ""), (page, "items[].")] {
        let described = described(json!({}), json!([]), output).await;
        for id in ["assignee.login", "labels[].name", "labels[].id"] {
            assert!(
                described.fields.iter().any(|field| field.id == format!("{above}{id}")),
                "{id}"
            );
        }
        let named = format!("{above}labels[].{{member_0,member_1,");
        assert!(described.more_fields.iter().any(|ids| ids.starts_with(&named)), "{described:?}");
    }
}
