import gzip
import itertools
import math
import runpy
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from saltus import InputError
from saltus_formats import (
    Stops,
    as_stops,
    read_routes,
    read_stops,
    read_table,
    write_routes,
    write_table,
)

EXAMPLE = Path(__file__).parents[3] / "docs/examples/stops.csv"
VRP = """NAME : small
TYPE : CVRP
DIMENSION : 4
EDGE_WEIGHT_TYPE : EUC_2D
CAPACITY : 10
NODE_COORD_SECTION
1 3 4
2 0 0
3 6 8
4 1 1
DEMAND_SECTION
1 4
2 0
3 5
4 6
DEPOT_SECTION
2
-1
EOF
"""
WINDOWS = "TIME_WINDOW_SECTION\n1 0 50\n2 0 99\n3 20 30\n4 0 50\nEOF"
TABLE = """name,x,y,demand,opens,closes,service,notes
Ash,3,4,4,08:30,09:00,10,ring twice
Depot,0,0,,08:00,17:00,,
007,6,8.5,5,,1:30 pm,5,
"""


@pytest.fixture
def saved(tmp_path):
    def save(text, name="stops.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


def matrix(stops):
    places = np.arange(len(stops))
    return stops.travel(places[:, None], places)


def summary(stops):
    arrays = (matrix(stops), stops.demand, stops.windows, stops.service)
    return stops.names, stops.capacity, [None if a is None else a.tolist() for a in arrays]


def tsp(kind, points):
    rows = "".join(f"{at} {' '.join(map(str, row))}\n" for at, row in enumerate(points, 1))
    return f"DIMENSION: {len(points)}\nEDGE_WEIGHT_TYPE: {kind}\nNODE_COORD_SECTION\n{rows}"


@pytest.mark.parametrize(
    "name",
    [
        *(f"tsp/{name}.tsp.gz" for name in ("att532", "gr666", "si175", "pcb442", "fl1577")),
        "cvrp/X-n101-k25.vrp.gz",
        "vrptw/RC1_10_2.vrp.gz",
    ],
)
def test_real_files_agree_with_the_independent_scorer(shared, tmp_path, name):
    scorer = runpy.run_path(str(shared / "tools/score_routes.py"))
    problem = scorer["read"](shared / "data/search" / name)
    stops = read_stops(shared / "data/search" / name)
    assert np.array_equal(matrix(stops), problem.distance / problem.scale)
    assert stops.is_tour == problem.is_tour
    if not stops.is_tour:
        assert np.array_equal(stops.demand, problem.demand)
        assert stops.capacity == problem.capacity
    if problem.window is not None:
        assert np.array_equal(10 * stops.windows, problem.window)
        assert set(10 * stops.service[1:]) == {problem.service}
        assert stops.vehicles == problem.vehicles
    others = range(1, len(stops))
    routes = [[0, *others]] if stops.is_tour else [[0, place] for place in others]
    write_routes(tmp_path / "routes.csv", stops, routes)
    assert scorer["read_routes"](tmp_path / "routes.csv") == routes


@pytest.mark.parametrize(
    ("kind", "distance"),
    [
        ("EUC_2D", lambda gaps: int(math.hypot(*gaps) + 0.5)),
        ("EUC_3D", lambda gaps: int(math.hypot(*gaps) + 0.5)),
        ("CEIL_2D", lambda gaps: math.ceil(math.hypot(*gaps))),
        ("ATT", lambda gaps: next(k for k in range(99) if 10 * k * k >= sum(gaps**2))),
        ("MAN_2D", sum),
        ("MAN_3D", sum),
        ("MAX_2D", max),
        ("MAX_3D", max),
    ],
)
def test_each_kind_of_distance_follows_its_definition(saved, kind, distance):
    points = np.random.default_rng(0).integers(0, 20, (40, 3 if "3D" in kind else 2))
    stops = read_stops(saved(tsp(kind, points)))
    assert matrix(stops).tolist() == [[distance(abs(a - b)) for b in points] for a in points]


@pytest.mark.parametrize(
    ("layout", "numbers"),
    [
        ("FULL_MATRIX", "99 1 2 3 1 99 4 5 2 4 99 6 3 5 6 99"),
        ("UPPER_ROW", "1 2 3 4 5 6"),
        ("LOWER_COL", "1 2 3 4 5 6"),
        ("LOWER_ROW", "1 2 4 3 5 6"),
        ("UPPER_COL", "1 2 4 3 5 6"),
        ("UPPER_DIAG_ROW", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_COL", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_ROW", "0 1 0 2 4 0 3 5 6 0"),
        ("UPPER_DIAG_COL", "0 1 0 2 4 0 3 5 6 0"),
    ],
)
def test_each_layout_of_a_matrix_is_read(saved, layout, numbers):
    text = f"DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {layout}\n"
    stops = read_stops(saved(f"{text}EDGE_WEIGHT_SECTION\n{numbers}\n"))
    assert stops.costs.tolist() == [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]
    with pytest.raises(InputError, match=r"line 4: .* cut short"):
        read_stops(saved(f"{text}EDGE_WEIGHT_SECTION\n{numbers[:-2]}"))


def test_an_asymmetric_matrix_runs_from_row_to_column(saved):
    text = "TYPE: ATSP\nDIMENSION: 2\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\n"
    stops = read_stops(saved(text + "EDGE_WEIGHT_SECTION\n9999 1\n7 9999"))
    assert stops.travel([0, 1, 1], [1, 0, 1]).tolist() == [1, 7, 0]


def test_many_cities_need_no_matrix_and_a_large_matrix_is_refused(saved):
    points = np.random.default_rng(0).integers(0, 10**6, (10_000, 2))
    path = saved(tsp("EUC_2D", points))
    tracemalloc.start()
    stops = read_stops(path)
    with pytest.raises(InputError, match="limit is 5,000"):
        read_stops(saved(tsp("GEO", points)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(stops.points, points)
    assert peak < 50e6  # a matrix would take 800 MB


def test_the_depot_comes_first_and_keywords_overrule_the_file(saved):
    stops = read_stops(saved(VRP), capacity=8, vehicles=3, vehicle_cost=2)
    assert stops.names == ("2", "1", "3", "4")
    assert stops.demand.tolist() == [0, 4, 5, 6]
    assert stops.travel(0, [1, 2, 3]).tolist() == [5, 10, 1]
    assert (stops.capacity, stops.vehicles, stops.vehicle_cost) == (8, 3, 2)


def test_windows_truncate_distances_to_tenths(saved):
    assert read_stops(saved(VRP.replace("EOF", WINDOWS))).travel(0, 3) == 1.4


def test_a_limit_on_length_is_the_depots_window(saved):
    path = saved(VRP.replace("CAPACITY", "DISTANCE : 22\nSERVICE_TIME : 2\nCAPACITY"))
    stops = read_stops(path)
    assert stops.windows.tolist() == [[0, 22]] + [[0, np.inf]] * 3
    assert stops.service.tolist() == [0, 2, 2, 2]
    with pytest.raises(InputError, match="Leave out --speed"):
        read_stops(path, speed=2)


@pytest.mark.parametrize(
    "typed",
    [
        VRP.lower(),
        "\ufeff" + VRP.replace("\n", "\t\r\n\r\n").replace(" ", "\t"),
        VRP.replace(" :", "").replace("EOF\n", ""),
        VRP.replace("_SECTION", "_SECTION :").replace("1 3 4\n2 0 0", "2 0 0\n# note\n01 3e0 4"),
        VRP.encode("utf-16"),
        gzip.compress(VRP.encode()),
    ],
    ids=range(6),
)
def test_vrplib_as_people_type_it_reads_the_same(saved, typed):
    assert summary(read_stops(saved(typed, "a.txt"))) == summary(read_stops(saved(VRP)))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("CVRP", "SOP", "line 2: the TYPE 'SOP'"),
        ("EUC_2D", "XRAY1", "line 4: the EDGE_WEIGHT_TYPE"),
        ("EOF", "FIXED_EDGES_SECTION\n1 2\n-1", "line 19: FIXED_EDGES_SECTION is not supported"),
        ("EOF", "BACKHAUL_SECTION\n1 2", "line 19: BACKHAUL_SECTION"),
        ("EOF", "EDGE_WEIGHT_SECTION\n1 2", "line 19: EUC_2D would ignore"),
        ("EOF", "EOF\nVEHICLES: 1", "line 19: there is more after EOF"),
        ("EOF", "CAPACITY: 20", "line 19: CAPACITY is given twice"),
        ("CAPACITY", "CAPACTY", "Did you mean CAPACITY"),
        ("2\n-1", "2\n1\n-1", "line 16: several depots"),
        ("2\n-1", "9\n-1", "line 16: DEPOT_SECTION names no node"),
        ("3 6 8\n", "", "line 6: .* lacks node 3"),
        ("3 6 8", "1 6 8", "line 9: the node 1 is already on line 7"),
        ("3 6 8", "5 6 8", "line 9: the node 5 is not one of 1 to 4"),
        ("3 6 8", "3 6,5 8", "line 9: '6,5'"),
        ("3 5\n", "3 5 2\n", "line 14: a row of DEMAND_SECTION needs 2"),
        ("3 5\n", "3 -5\n", "line 14: '3' has the demand -5"),
        ("1 4\n", "1 11\n", "line 12: '1' has the demand 11, over .* --capacity"),
        ("CAPACITY : 10\n", "", "Give --capacity"),
        ("DIMENSION : 4", "DIMENSION : 4000000000000", "lacks node 5"),
        ("EOF", "VEHICLES: 1", "line 19: the total demand is 15.* --vehicles"),
        ("EOF", "DISTANCE: 19", "line 9: '3' .* get back"),
        ("EOF", "DISTANCE: 99\n" + WINDOWS, "line 19: DISTANCE cannot be combined"),
        ("EOF", WINDOWS.replace("20 30", "30 20"), "line 22: '3' .* closes before it opens"),
        ("EOF", WINDOWS.replace("20 30", "0 9"), "line 22: '3' cannot be reached before 10,"),
    ],
)
def test_a_fault_in_vrplib_is_named_with_its_line(saved, old, new, message):
    with pytest.raises(InputError, match=message):
        read_stops(saved(VRP.replace(old, new), "a.vrp"))


def test_a_file_cut_anywhere_before_its_depot_is_refused(saved):
    for end in range(VRP.index("2\n-1")):
        with pytest.raises(InputError, match=r"a\.vrp"):
            read_stops(saved(VRP[:end], "a.vrp"))


def test_a_table_gives_clock_times_in_minutes_and_names_as_text(saved):
    stops = read_stops(saved(TABLE), capacity=9, speed=30)
    assert stops.names == ("Depot", "Ash", "007")
    assert stops.windows.tolist() == [[480, 1020], [510, 540], [0, 810]]
    assert stops.service.tolist() == [0, 10, 5]
    assert stops.travel_time(0, 1) == 10
    assert stops.travel(0, 2) == math.hypot(6, 8.5)


@pytest.mark.parametrize(
    "typed",
    [
        TABLE.replace(",", ";").replace("8.5", "8,5"),
        "\ufeff" + TABLE.replace(",", "\t").replace("\n", "\r\n"),
        TABLE.replace("demand,opens,closes", "Weight (kg),TW_Start,dueTime"),
        TABLE.replace("notes", "Customer's wishes"),
        TABLE.replace("name,x,y", "Customer Name,XCOORD.,Y coord").replace("notes", "Driver notes"),
        TABLE.replace("service", "service (s)").replace(",10,", ",600,").replace("m,5", "m,300"),
        TABLE.replace(",10,", ",0:10,").replace("m,5", "m,00:05:00").replace("5,,", "5,N/A,"),
    ],
    ids=range(7),
)
def test_a_table_as_people_type_it_reads_the_same(saved, typed):
    clean = summary(read_stops(saved(TABLE), capacity=9))
    assert summary(read_stops(saved(typed), capacity=9)) == clean


def test_a_workbook_with_cells_of_time_reads_as_the_csv(saved, tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    book.active.append(["name", "x", "y", "opens", "closes"])
    book.active.append(["a", 0, 0, pd.Timestamp("08:30").time(), pd.Timedelta(hours=26)])
    book.active.append(["b", 1, 0, pd.Timestamp("00:00").time(), pd.Timestamp("17:00").time()])
    book.save(tmp_path / "typed.xlsx")
    assert read_stops(tmp_path / "typed.xlsx").windows.tolist() == [[510, 1560], [0, 1020]]
    write_table(tmp_path / "stops.xlsx", read_table(saved(TABLE)))
    clean = summary(read_stops(saved(TABLE), capacity=9))
    assert summary(read_stops(tmp_path / "stops.xlsx", capacity=9)) == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        *(
            ("notes", header, f"'{header}' states a constraint")
            for header in ("pickup", "Skills", "opens2", "Time Window", "load time", "demand_2")
        ),
        ("notes", "Pickup address", "states a constraint"),
        ("notes", "volume", "'demand' and 'volume' both"),
        ("notes", "depot", "line 2: 'ring twice'"),
        ("x,y", "x,lat", "one pair of columns"),
        ("007", "Ash", "line 4: 'Ash' is the name of two"),
        ("007", "Total", "line 4: this looks like a row of totals"),
        ("007", "", "line 4: 'name' is blank"),
        ("Depot,0,0,", "Yard,0,0,0", "line 2: 'Ash' is the depot, but has a demand.* --depot"),
        ("4,4,", "4,,", "line 2: 'Ash' has a blank demand"),
        ("09:00", "9", "line 2: '9' in 'closes' is not a clock time"),
        ("08:30,09:00", "07:00,08:04", "line 2: 'Ash' cannot be reached before 08:05"),
        ("17:00", "08:44", "line 2: 'Ash' .* get back"),
        ("demand", "colour", "leave out --capacity"),
        ("x,y", "lat,lon", "--speed in km/h"),
    ],
)
def test_a_fault_in_a_table_is_named(saved, old, new, message):
    with pytest.raises(InputError, match=message):
        read_stops(saved(TABLE.replace(old, new)), capacity=9)


def test_the_depot_is_the_chosen_row_then_the_marked_then_the_named_then_the_first():
    rows = [{"name": name, "x": at, "y": 0} for at, name in enumerate(["a", "DEPOT", "b", "c"])]
    marked = [row | {"is_depot": row["name"] == "b"} for row in rows]
    assert as_stops(marked, depot="c").names == ("c", "a", "DEPOT", "b")
    assert as_stops(marked).names[0] == "b"
    assert as_stops(rows).names[0] == "DEPOT"
    assert as_stops(rows[2:]).names[0] == "b"
    with pytest.raises(InputError, match="row 2: this is a second depot"):
        as_stops([row | {"type": "depot"} for row in rows])
    with pytest.raises(InputError, match="pickups"):
        as_stops([row | {"type": "Pick-up"} for row in rows])
    with pytest.raises(InputError, match="--depot is 'd'"):
        as_stops(rows, depot="d")


def test_distances_on_the_globe_are_great_circles(saved):
    stops = read_stops(saved("city,Lat,Lng\na,0,0\nb,90,0\nc,0,180\nd,0,-179\n"))
    degree = math.pi * 6371.0088 / 180
    assert stops.travel([0, 0, 2], [1, 2, 3]) == pytest.approx(degree * np.array([90, 180, 1]))
    with pytest.raises(InputError, match="line 3: 'b' has the latitude 91"):
        read_stops(saved("city,Lat,Lng\na,0,0\nb,91,0\n"))


def test_a_stop_with_a_prize_need_not_be_servable():
    rows = pd.DataFrame({"x": [0, 1, 50], "y": 0, "demand": [0, 1, 9], "due": [9, 9, 9]})
    stops = as_stops(rows.assign(prize=[0, np.inf, 3]), capacity=2, vehicles=1)
    assert stops.prizes.tolist() == [np.inf, np.inf, 3]
    with pytest.raises(InputError, match="row 3"):
        as_stops(rows.assign(prize=[0, 3, None]), capacity=2)


def test_windows_are_refused_only_if_no_route_serves_a_stop():
    def is_on_time(route, costs, windows):
        time = 0
        for here, there in itertools.pairwise([0, *route, 0]):
            time = max(time + (here > 0) + costs[here, there], windows[there, 0])
            if time > windows[there, 1]:
                return False
        return True

    rng = np.random.default_rng(0)
    routes = [route for size in (1, 2, 3) for route in itertools.permutations((1, 2, 3), size)]
    detours = refusals = 0
    for _ in range(200):
        costs = rng.choice([1, 2, 30], (4, 4)) * (1 - np.eye(4))
        windows = np.array([[0, 25], *np.sort(rng.integers(0, 20, (3, 2)))])
        feasible = [route for route in routes if is_on_time(route, costs, windows)]
        is_servable = {place for route in feasible for place in route} == {1, 2, 3}
        try:
            as_stops(Stops(costs=costs, windows=windows, service=[0, 1, 1, 1]))
            detours += is_servable and not {(1,), (2,), (3,)} <= set(feasible)
        except InputError:
            assert not is_servable
            refusals += 1
    assert detours > 20 and refusals > 20


@pytest.mark.parametrize(
    "text",
    [
        "from,to,cost\na,b,1\nb,a,4\nc,a,2\nb,c,3.5\na,elsewhere,9\na,a,0\n",
        "Origin;Destination;Distance (km)\na;b;1\nb;a;4\nc;a;2\nb;c;3,5\n",
        ",c,a,b\na,2,-,1\nb,3.5,4,0\nc,0,,\n",
        ",a,b,c\nelsewhere,9,9,9\na,0,1,2\nb,4,0,3.5\nc,2,3.5,0\n",
        "C,B,A,name\n2,1,0,a\n3.5,0,4,b\n0,3.5,2,c\n",
        "a,b,c\n0,1,2\n4,0,3.5\n2,3.5,0\n",
    ],
)
def test_costs_may_be_long_or_square(saved, text):
    stops = read_stops(saved("name\na\nb\nc\n"), costs=saved(text, "costs.csv"), depot="b")
    assert stops.costs.tolist() == [[0, 4, 3.5], [1, 0, 2], [3.5, 2, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from,to,cost\na,b,1\na,c,2\n", "no cost between 'b' and 'c'"),
        ("from,to,cost\na,b,1\na,cc,2\n", "No stop is named 'cc', as on line 3"),
        ("from,to,cost\na,b,1\na,b,2\n", "line 2: a later row"),
        ("from,to,cost\na,b,1\na,c,-2\n", "line 3: the cost -2"),
        ("from,to,cost,forbidden\na,b,1,no\n", "'forbidden' is not supported"),
        ("from,to,colour\na,b,1\n", "no column is named cost"),
        (",a,b\na,0,1\nb,1,0\n", "no cost between 'a' and 'c'"),
        (",a,b\na,0,1\na,1,0\n", "line 3: 'a' has a second row"),
        ("p,q\n1,2\n", "not a table of costs"),
    ],
)
def test_a_fault_in_the_costs_is_named(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_stops(saved("name\na\nb\nc\n"), costs=saved(text, "costs.csv"))


def test_travel_times_take_the_unit_of_the_windows():
    rows = [{"name": name, "lat": 0, "lon": 0, "closes": "09:00"} for name in "ab"]
    costs = [{"from": "a", "to": "b", "km": 5, "duration_s": 600}]
    assert as_stops(rows, costs=costs).travel_time(1, 0) == 10
    assert as_stops(rows, costs=costs, speed=60).travel_time(1, 0) == 5


def test_arrays_and_frames_of_costs_follow_the_input_order():
    costs = np.array([[0, 1], [7, 0]])
    labelled = pd.DataFrame(costs, ["1", "2"], ["1", "2"]).iloc[::-1]
    for given in (costs, costs.tolist(), pd.DataFrame(costs), labelled):
        assert as_stops(np.eye(2), costs=given, depot=2).costs.tolist() == [[0, 7], [1, 0]]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"points": None}, "no places"),
        ({"points": [1, 2]}, "shape of points"),
        ({"points": [[0, 0], [1]]}, "as an array"),
        ({"points": [[0, 0], [np.nan, 1]]}, "'2' has a coordinate"),
        ({"names": ["a"]}, "1 names for 2"),
        ({"costs": np.ones((2, 2))}, "to itself"),
        ({"times": [[0, -1], [1, 0]]}, "negative"),
        ({"rounding": "half"}, "Unknown rounding"),
        ({"vehicles": 1.5}, "--vehicles"),
        ({"speed": 0}, "--speed"),
        ({"vehicle_cost": "1"}, "--vehicle-cost"),
        ({"service": [1, 1]}, "is the depot"),
        ({"prizes": [0, np.nan]}, "prize"),
        ({"windows": [[0, 1], [np.inf, np.inf]]}, "window"),
    ],
)
def test_stops_are_validated_on_construction(fields, message):
    with pytest.raises(InputError, match=message):
        Stops(**{"points": np.eye(2)} | fields)


def test_routes_are_written_with_starts_and_loads(saved, tmp_path):
    stops = read_stops(saved(TABLE), capacity=9, speed=30)
    write_routes(tmp_path / "routes.csv", stops, [[0], [0, 1, 2]])
    assert (tmp_path / "routes.csv").read_text().split() == [
        "route,stop,start,load",
        "1,Depot,08:00,0",
        "1,Ash,08:30,4",
        "1,007,08:51,9",
    ]
    with pytest.raises(InputError, match="Start each with place 0"):
        write_routes(tmp_path / "routes.csv", stops, [[1, 2]])


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "json", "parquet"])
def test_routes_survive_a_round_trip(tmp_path, suffix):
    names = ["NA", "=1+1", "007", "7", "a, b"]
    stops = Stops(names=names, points=np.zeros((5, 2)), vehicles=2)
    write_routes(tmp_path / f"routes.{suffix}", stops, [[0, 4, 1], [0, 3, 2]])
    assert read_routes(tmp_path / f"routes.{suffix}", stops) == [[0, 4, 1], [0, 3, 2]]


def test_tours_are_rotated_and_published_solutions_are_read(saved):
    tour = as_stops(np.zeros((3, 2)))
    assert read_routes(saved("route,stop\n1,2\n1,1\n1,3\n1,2\n"), tour) == [[0, 2, 1]]
    text = "TYPE : TOUR\nTOUR_SECTION\n2\n1\n3\n-1\nEOF\n"
    assert read_routes(saved(text, "a.tour"), tour) == [[0, 2, 1]]
    solution = saved("Route #1: 2 1\nRoute #2: 3\nCost 22\n", "a.sol")
    assert read_routes(solution, read_stops(saved(VRP))) == [[0, 2, 1], [0, 3]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("route,stop\n1,2\n1,9\n", "line 3: there is no stop '9'"),
        ("route,stop\n1,2\n1,3\n2,2\n2,3\n", "line 5: '3' is visited a second time"),
        ("route,stop\n1,2\n1,3\n1,2\n1,4\n", "line 4: '2' is visited a second time"),
        ("route,stop\nn/a,2\n1,3\n", "line 2: the route's number 'n/a'"),
        ("Route #1: 1\nRoute #2: 4\n", "line 2: there is no stop 'customer 4'"),
    ],
)
def test_a_fault_in_routes_is_named_with_its_line(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_routes(saved(text, "routes.csv"), read_stops(saved(VRP)))


def test_the_example_is_servable_at_the_documented_settings():
    stops = read_stops(EXAMPLE, capacity=40, speed=30)
    assert len(stops) == 26 and stops.on_globe and stops.clock_times
    assert stops.speed == 0.5
