//! Imports a small OPTIMADE database on loopback, and asks it for two fields of one structure.

use serde_json::json;
use sr_demo::{Mock, Reply};
use sr_optimade::Source;
use sr_runtime::{Call, Router};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let database = database()?;
    let router = Router::builder().build()?;
    router.add(Source::url("crystals", database.url("/"))).await?;

    let lookup = Call::new("crystals.get_structures").arg("id", "rock-salt");
    let structure = router.call(lookup.fields(["elements", "_demo_volume"])).await?;

    for request in database.requests() {
        println!("{} {}", request.method, request.target);
    }
    println!("{}", structure.data);
    Ok(())
}

fn database() -> std::io::Result<Mock> {
    let info = json!({"api_version": "1.1.0", "entry_types_by_format": {"json": ["structures"]}});
    let properties = json!({
        "elements": {"type": "list", "description": "The chemical symbols."},
        "nsites": {"type": "integer", "description": "The number of sites."},
        "_demo_volume": {"type": "float", "unit": "Ao3", "description": "The cell's volume."},
    });
    let attributes = json!({"elements": ["Cl", "Na"], "nsites": 8, "_demo_volume": 179.4});
    let rock_salt = json!({"id": "rock-salt", "type": "structures", "attributes": attributes});

    let mock = Mock::start()?;
    mock.on("/v1/info", Reply::json(json!({"data": {"attributes": info}})));
    mock.on("/v1/info/structures", Reply::json(json!({"data": {"properties": properties}})));
    mock.on("/v1/structures/rock-salt", Reply::json(json!({"data": rock_salt})));
    Ok(mock)
}
