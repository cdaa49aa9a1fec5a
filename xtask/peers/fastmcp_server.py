"""A weather service on FastMCP that lists one tool a page. Usage: fastmcp_server.py PORT"""

import sys

import fastmcp
from fastmcp.exceptions import ToolError
from pydantic import BaseModel

STATIONS = ["Busan", "Lisbon"]

fastmcp.settings.check_for_updates = "off"
server = fastmcp.FastMCP("weather", list_page_size=1)


class Place(BaseModel):
    city: str
    country: str | None = None


class Day(BaseModel):
    low: int
    high: int


class Forecast(BaseModel):
    place: Place
    days: list[Day]


@server.tool
def forecast(place: Place, days: int = 1) -> Forecast:
    """Temperatures for the coming days."""
    if place.city not in STATIONS:
        raise ToolError(f"No station in {place.city}")
    return Forecast(place=place, days=[Day(low=10 + n, high=20 + n) for n in range(days)])


@server.tool(annotations={"readOnlyHint": True})
def stations() -> list[str]:
    """The cities that have a station."""
    return STATIONS


@server.tool
def open_station(city: str) -> None:
    """Start measuring in a city."""
    STATIONS.append(city)


server.run("http", host="127.0.0.1", port=int(sys.argv[1]), show_banner=False)
