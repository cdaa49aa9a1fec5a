//! The OPTIMADE consortium's reference server.

use anyhow::Result;
use serde_json::json;

use super::lab::{Lab, has, mentions, same};

const SEARCH: &str = "crystals.search_structures";

pub(super) fn run(lab: &Lab) -> Result<()> {
    let (_server, origin) = lab.serve_script("optimade_server.py")?;
    let cli =
        lab.cli(&json!({"sources": {"crystals": {"url": origin + "/v1", "kind": "optimade"}}}))?;

    lab.check("imports structures and references", || cli.imports(4));
    lab.check("fields carry their declared units", || {
        mentions(&cli.json(&["describe", SEARCH])?, "Å")
    });
    lab.check("a filter finds entries, with the selected fields only", || {
        let arguments =
            json!({"filter": "elements HAS \"Cl\"", "sort": "chemical_formula_reduced"});
        let found = cli.call(SEARCH, arguments, &["id", "chemical_formula_reduced"])?;
        same(
            &found,
            json!([
                {"id": "caesium-chloride", "chemical_formula_reduced": "ClCs"},
                {"id": "rock-salt", "chemical_formula_reduced": "ClNa"},
            ]),
        )
    });
    lab.check("a whole entry fits its declared types", || {
        mentions(
            &cli.call("crystals.get_structures", json!({"id": "polonium"}), &[])?,
            "lattice_vectors",
        )
    });
    lab.check("a malformed filter is a rejected call", || {
        let failure =
            cli.fails(SEARCH, json!({"filter": "elements HAS"}), "upstream_error", "rejected")?;
        has(&failure, "/error/upstream/status", 400)
    });
    Ok(())
}
