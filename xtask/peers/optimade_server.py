"""The OPTIMADE reference server with three cubic crystals. Usage: optimade_server.py PORT"""

import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import uvicorn
from optimade.server.config import ServerConfig
from optimade.server.create_app import create_app


def cubic(name: str, edge: float, elements: list[str]) -> dict[str, Any]:
    """A simplified cell with one atom of each element, spread along its diagonal."""
    count = len(elements)
    return {
        "id": name,
        "type": "structures",
        "last_modified": datetime(2026, 1, 1, tzinfo=UTC),
        "elements": elements,
        "nelements": count,
        "elements_ratios": [1 / count] * count,
        "chemical_formula_descriptive": "".join(elements),
        "chemical_formula_reduced": "".join(elements),
        "chemical_formula_anonymous": "AB"[:count],
        "dimension_types": [1, 1, 1],
        "nperiodic_dimensions": 3,
        "lattice_vectors": [[edge, 0, 0], [0, edge, 0], [0, 0, edge]],
        "cartesian_site_positions": [[edge * n / count] * 3 for n in range(count)],
        "nsites": count,
        "species": [
            {"name": element, "chemical_symbols": [element], "concentration": [1.0]}
            for element in elements
        ],
        "species_at_sites": elements,
        "structure_features": [],
    }


with tempfile.TemporaryDirectory() as logs:
    # The server's own test data would make it contact the internet.
    app = create_app(ServerConfig(insert_test_data=False, log_dir=Path(logs)))
app.state.entry_collections["structures"].insert(
    [
        cubic("rock-salt", 5.64, ["Cl", "Na"]),
        cubic("caesium-chloride", 4.12, ["Cl", "Cs"]),
        cubic("polonium", 3.35, ["Po"]),
    ]
)
uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]))
