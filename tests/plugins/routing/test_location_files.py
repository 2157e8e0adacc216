"""Reading sites with their stops, and routes from several depots."""

import gzip
import io
import math
from pathlib import Path

import pandas as pd
import pytest

from saltus import InputError
from saltus_formats import (
    Locations,
    Sites,
    Stops,
    as_locations,
    read_locations,
    read_routes,
    write_routes,
)

PRINS = "3\n2\n\n0 0\n9 9\n\n1 1\n3 4\n8 9\n\n10\n\n12\n20\n\n4\n5\n6\n\n70\n80.5\n\n100\n\n0\n"
MIXED = """name,type,x,y,demand,opening_cost,capacity
Ash,stop,1,1,4,,
North,site,0,0,,70,12
007,stop,3,4,5,,
South,site,9,9,,80.5,
"""
STOPS = "name,x,y,demand\nAsh,1,1,4\n007,3,4,5\n"
SITES = "name,x,y,opening_cost,capacity\nNorth,0,0,70,12\nSouth,9,9,80.5,\n"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, sites=None, name="all.csv", **settings):
        Path(name).write_text(text)
        if sites:
            Path("sites.csv").write_text(sites)
        return read_locations(name, sites=sites and "sites.csv", **{"capacity": 10} | settings)

    return run


def assert_is_the_sample(found):
    assert found.stops.names == ("North", "South", "Ash", "007") and found.stops.depots == 2
    assert found.stops.points.tolist() == [[0, 0], [9, 9], [1, 1], [3, 4]]
    assert found.stops.demand.tolist() == [0, 0, 4, 5]
    assert found.sites.names == ("North", "South")
    assert found.sites.opening_cost.tolist() == [70, 80.5]
    assert found.sites.capacity.tolist() == [12, math.inf]


@pytest.mark.parametrize(("flag", "diagonal"), [("0", 142), ("1", math.sqrt(2))])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_prinss_last_number_says_whether_distances_are_rounded(tmp_path, pack, flag, diagonal):
    text = (PRINS[:-2] + flag).replace("\n", "\r\n").replace(" ", "\t")
    (tmp_path / "small.dat").write_bytes(pack(text.encode()))
    found = read_locations(tmp_path / "small.dat")
    assert found.stops.travel(0, 2) == diagonal
    assert found.stops.travel(0, 3) == (5 if flag == "1" else 500)
    assert (found.stops.capacity, found.stops.vehicle_cost) == (10, 100)
    assert found.stops.demand.tolist() == [0, 0, 4, 5, 6]
    assert found.sites.capacity.tolist() == [12, 20]
    assert found.sites.opening_cost.tolist() == [70, 80.5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PRINS[:-2], "line 23: the file ends before it has given the flag"),
        (PRINS[:20], "ends before it has given the coordinates"),
        ("9" * 30 + PRINS, "ends before it has given the coordinates"),
        (PRINS + "7\n", "line 26: the file goes on"),
        (PRINS[:-2] + "2", "line 25: the last number is 2"),
        (PRINS.replace("3 4", "3 four"), "line 8: 'four' in the file is not a number"),
        (PRINS.replace("\n5\n", "\n11\n"), "line 17: '4' has the demand 11, over the capacity"),
        (PRINS.replace("70", "-70"), "line 20: '1' has the opening cost -70"),
        (PRINS.replace("\n20\n", "\n0\n"), "line 14: '2' has the capacity 0"),
        (PRINS.replace("12\n20", "7\n7"), "total demand is 15, but all the sites .* 14"),
        ("0\n2\n", "0 stops and 2 sites"),
        ("TYPE : TSP\nDIMENSION : 2\n", "TSPLIB and VRPLIB have no sites"),
    ],
)
def test_a_faulty_prins_file_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, name="small.dat")


def flagged(header, yes, no):
    return MIXED.replace("type", header).replace(",site,", f",{yes},").replace(",stop,", f",{no},")


@pytest.mark.parametrize(
    "text",
    [
        MIXED,
        flagged("Kind", "Warehouse", "Shop"),
        flagged("is_site", "TRUE", "FALSE"),
        flagged("site", "yes", ""),
        flagged("Depot", "1", "0"),
        flagged("notes", "", ""),
        MIXED.replace("opening_cost,capacity", "Fixed cost (EUR per year),Site Capacity (kg)"),
        MIXED.replace("4,,\n", "4,0,0\n").replace("0,,70", "0,0,70"),
    ],
)
def test_one_table_may_mark_its_sites_in_several_ways(read, text):
    assert_is_the_sample(read(text))


@pytest.mark.parametrize("header", ["name", "site", "Depot", "warehouse_id", "Depot name"])
def test_the_sites_may_have_a_table_of_their_own(read, header):
    assert_is_the_sample(read(STOPS, SITES.replace("name", header)))


def test_frames_and_dictionaries_serve_as_files_do():
    mixed, stops, sites = (
        pd.read_csv(io.StringIO(text), dtype={"name": str}) for text in (MIXED, STOPS, SITES)
    )
    assert_is_the_sample(as_locations(mixed, capacity=10))
    assert_is_the_sample(as_locations(stops.to_dict("records"), sites=sites, capacity=10))


def test_a_table_of_costs_follows_the_sites_to_the_front(read):
    Path("costs.csv").write_text(
        ",Ash,007,North,South\nAsh,0,1,2,3\n007,1,0,4,5\nNorth,2,4,0,6\nSouth,3,5,6,0\n"
    )
    for found in (read(MIXED, costs="costs.csv"), read(STOPS, SITES, costs="costs.csv")):
        assert found.stops.costs[:2].tolist() == [[0, 6, 2, 4], [6, 0, 3, 5]]


def test_a_window_needs_only_one_site_that_is_in_time(read):
    stops = "name,x,y,demand,opens,closes\nAsh,1,1,4,0,2\nFir,8,8,5,0,{}\n"
    assert read(stops.format(2), SITES).stops.windows[:, 1].tolist() == [math.inf] * 2 + [2, 2]
    with pytest.raises(InputError, match=r"all.csv, line 3: 'Fir' cannot be reached before 1.41"):
        read(stops.format(1), SITES)


@pytest.mark.parametrize(
    ("text", "sites", "message"),
    [
        (STOPS, None, "no column gives what it costs to open a site.*--sites"),
        (SITES, None, "every row is a site"),
        (MIXED.replace(",70,", ",,"), None, "line 3: 'opening_cost' is blank"),
        (MIXED.replace(",70,", ",-1,"), None, "line 3: 'North' has the opening cost -1"),
        (MIXED.replace("South,site", "South,yard"), None, "line 5: 'South' is not marked"),
        (MIXED.replace("0,,70", "0,3,70"), None, "line 3: 'North' is a depot, but has a demand"),
        (MIXED.replace("South", "North"), None, "line 5: 'North' is the name of two sites"),
        (MIXED.replace("007", "Ash"), None, "line 4: 'Ash' is the name of two stops"),
        (MIXED.replace("80.5,", "80.5,4").replace(",12", ",4"), None, "line 4: .*largest site"),
        (flagged("depot", "", "North"), None, "line 2: 'north' in 'depot' is neither yes nor no"),
        (MIXED.replace("capacity", "cost per kg"), None, "'cost per kg' is not supported"),
        (MIXED.replace("capacity", "rent"), None, "both give the opening cost"),
        (STOPS + "Depot,5,5,0\n", SITES, "line 4: this row is a depot or a site"),
        (STOPS, SITES.replace("x,y", "lat,lon"), "coordinates are not of the kind"),
        (STOPS, SITES.replace("capacity", "open"), "sites.csv, line 2: .* nothing closes"),
        (STOPS, SITES.replace("9,9", "9,east"), "sites.csv, line 3"),
        (STOPS, "x;y;rent\n0,5;0;1.100\n9;9;900\n", "line 2: '1.100' .* decimals or thousands"),
        ("x;y;demand\n0,5;0;1.100\n9;9;900\n", "x,y,rent\n0,0,5\n", "line 2: '1.100' in 'demand'"),
        (STOPS, SITES.split()[0], "sites.csv: .*no (sites|rows)"),
        (STOPS.replace(",5", ",-5"), SITES, "all.csv, line 3: '007' has the demand -5"),
        (PRINS, SITES, "has its own sites"),
    ],
)
def test_faulty_tables_are_refused(read, text, sites, message):
    with pytest.raises(InputError, match=message):
        read(text, sites)


def test_what_cannot_be_honoured_is_refused(read):
    with pytest.raises(InputError, match="limit on the vehicles is not supported with several"):
        read(MIXED, vehicles=3)
    with pytest.raises(InputError, match="sites have capacities, but the stops have no demands"):
        read("name,x,y\nAsh,1,1\n", SITES, capacity=None)
    with pytest.raises(InputError, match="'North' is the name of a site too"):
        read(STOPS.replace("Ash", "North"), SITES, costs=[{"from": "a", "to": "b", "cost": 1}])
    with pytest.raises(InputError, match="2 sites, but the stops have depots=1"):
        Locations(Sites(opening_cost=[1, 2]), Stops(points=[[0, 0], [1, 1], [2, 2]]))


def test_routes_are_read_back_though_sites_and_stops_are_both_numbered_from_1(read):
    sites = SITES.replace("North", "1").replace("South", "2")
    stops = read("id,x,y,demand\n1,1,1,4\n2,3,4,5\n3,8,9,6\n", sites).stops
    write_routes("routes.csv", stops, [[1, 4, 2], [0, 3]])
    assert Path("routes.csv").read_text().split()[1:4] == ["1,2,0", "1,3,6", "1,1,10"]
    assert read_routes("routes.csv", stops) == [[1, 4, 2], [0, 3]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,Ash 1,007", "line 2: 'Ash' is no depot"),
        ("1,North 1,Ash 1,South", "line 4: 'South' is a depot"),
        ("1,North 1,Ash 2,South 2,Ash", "line 5: 'Ash' is visited a second time"),
    ],
)
def test_a_route_must_start_at_a_depot_and_meet_no_other(read, rows, message):
    stops = read(MIXED).stops
    Path("routes.csv").write_text("route,stop\n1,South\n1,Ash\n1,South\n2,South\n2,007\n")
    assert read_routes("routes.csv", stops) == [[1, 2], [1, 3]]
    Path("routes.csv").write_text("\n".join(["route,stop", *rows.split()]))
    with pytest.raises(InputError, match=message):
        read_routes("routes.csv", stops)
