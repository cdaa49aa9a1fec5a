//! Calls every read of a source that can be filled in, and counts the replies that come through.

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};

use super::cli::Cli;
use crate::load::Host;

/// The share of successful replies that must reach the caller.
const BAR: f64 = 0.99;

/// `value_for` gives the value of a required argument, from the endpoint's path and the argument's
/// name. A read is left out if it has none for one, or if `is_unsuited` says so of its path.
pub(super) fn reads(
    cli: &Cli,
    at_least: usize,
    is_unsuited: impl Fn(&str) -> bool,
    value_for: impl Fn(&str, &str) -> Option<Value>,
) -> Result<()> {
    let (_gateway, port) = cli.serve_on_port("router")?;
    let mut host = Host::connect(port)?;
    let (mut passed, mut failed, mut refused_upstream, mut left_out) = (0, Vec::new(), 0, 0);
    for endpoint in cli.endpoints()?.into_iter().filter(|it| it.effect == "read_only") {
        let described = tool(&mut host, "describe", json!({"route": endpoint.route}))?;
        let arguments = required(&described, |name| value_for(&endpoint.path, name));
        let Some(arguments) = arguments.filter(|_| !is_unsuited(&endpoint.path)) else {
            left_out += 1;
            continue;
        };
        let result =
            tool(&mut host, "read", json!({"route": endpoint.route, "arguments": arguments}))?;
        match result.get("error") {
            None => passed += 1,
            Some(error) if error.get("code").is_some_and(|code| code == "upstream_error") => {
                refused_upstream += 1;
            }
            Some(error) => failed.push(format!("{}: {error}", endpoint.route)),
        }
    }
    let replies = passed + failed.len();
    println!(
        "      {passed} of {replies} successful replies came through; the server refused \
         {refused_upstream} reads, and {left_out} were left out"
    );
    failed.iter().for_each(|failure| println!("      {failure:.300}"));
    ensure!(replies >= at_least, "only {replies} reads were answered");
    ensure!(passed as f64 >= BAR * replies as f64, "{} reads failed", failed.len());
    Ok(())
}

fn tool(host: &mut Host, name: &str, arguments: Value) -> Result<Value> {
    let call = json!({"name": name, "arguments": arguments}).to_string();
    let mut result: Value = serde_json::from_str(host.ask("tools/call", &call)?)?;
    Ok(result.get_mut("structuredContent").context("no structured content")?.take())
}

/// A value for each required argument. A number is given as text where the schema wants text.
fn required(
    described: &Value,
    value_for: impl Fn(&str) -> Option<Value>,
) -> Option<Map<String, Value>> {
    let schema = described.get("input_schema")?;
    let names = schema.get("required").and_then(Value::as_array).into_iter().flatten();
    let argument = |name: &str| {
        let wanted = schema.get("properties")?.get(name)?.get("type").and_then(Value::as_str);
        let value = match value_for(name.rsplit("__").next()?)? {
            number @ Value::Number(_) if wanted == Some("string") => number.to_string().into(),
            Value::String(_) if wanted == Some("integer") => 1.into(),
            value => value,
        };
        Some((name.to_owned(), value))
    };
    names.filter_map(Value::as_str).map(argument).collect()
}
