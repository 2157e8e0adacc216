import csv
import gzip
import runpy

import networkx as nx
import numpy as np
import pytest
import xlsxwriter

from saltus import InputError
from saltus_formats import Table, read_graph, read_table, write_table, write_values
from saltus_formats.graphs import lines

PLAIN = {("ann", "bob"): 1, ("bob", "cy"): 1}
WEIGHTED = {("ann", "bob"): 2, ("bob", "cy"): 0.5}
NUMBERED = {("1", "2"): 1, ("2", "3"): 1}
BANNER = "%%MatrixMarket matrix"


def edges(network):
    names = network.names
    found = zip(network.pairs.tolist(), network.weights.tolist(), strict=True)
    loops = {(names[at], names[at]): w for at, w in enumerate(network.loops.tolist()) if w}
    return {tuple(sorted((names[i], names[j]))): w for (i, j), w in found} | loops


def graphml(body):
    return (
        '<?xml version="1.0"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
        '<key id="w" for="edge" attr.name="weight" attr.type="double"><default>4</default></key>\n'
        '<key id="n" for="node" attr.name="name" attr.type="string"/>\n'
        f'<graph edgedefault="directed">\n{body}</graph></graphml>'
    )


@pytest.fixture
def read(tmp_path):
    def read(text, name="g.txt", signed=False, **settings):
        content = text.encode()
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return read_graph(tmp_path / name, signed=signed, **settings)

    return read


@pytest.mark.parametrize("name", ["g.txt", "g.csv.gz"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ann bob\nbob cy", PLAIN),
        ("# a graph\r\n  ann   bob # old\r\n\r\n% more\r\nbob\tcy\r\n", PLAIN),
        ("ann, bob,\n,,\nbob, cy,\n", PLAIN),
        ("ann;bob;2\nbob;cy;0,5\n", WEIGHTED),
        ("ann bob 2,0\nbob cy 0,5\n", WEIGHTED),
        ("ann bob\t2\nbob cy\t0.5\n", WEIGHTED),
        ("ann,bob,2,1400000000\nbob,cy,.5,1400000001.5\n", WEIGHTED),
        ('"ann","bob","2"\n"bob","cy","5e-1"\n', WEIGHTED),
        ("source,target\nann,bob\nbob,cy\nsource,target\n", PLAIN),
        ("Weight,Type,Target,Source\n2,Directed,bob,ann\n0.5,Directed,cy,bob\n", WEIGHTED),
        ("from to weight\nann bob 2\nbob cy 0.5\n", WEIGHTED),
        (",source_id,target_id,rating\n0,ann,bob,2\n1,bob,cy,0.5\n", WEIGHTED),
        ("# made today\nsrc,dst,note\nann,bob,\n# x, y\nbob,cy,new\n", PLAIN),
        ("Friends\n\nsource;target;weight\nann;bob;2\nbob;cy;0,5\n", WEIGHTED),
        ("Ends,,Values\nsource,target,weight\nann,bob,2\nbob,cy,0.5\n", WEIGHTED),
        ("sep=;\nsource;target\nann;bob\nbob;cy\n", PLAIN),
        ("gene1\tgene2\nann\tbob\nbob\tcy\n", PLAIN),
        ("hero,friend,weight\nann,bob,2\nbob,cy,0.5\n", WEIGHTED),
        ("u,v\n1,2\n2,3\n", NUMBERED),
        ("# FromNodeId\tToNodeId\tTime\n1\t2\t77\n2\t3\t78\n", NUMBERED),
        ("a b\nb c\n", {("a", "b"): 1, ("b", "c"): 1}),
        ("n1 n2\nn3 n4\n", {("n1", "n2"): 1, ("n3", "n4"): 1}),
        ("start end 2\nend x 3\n", {("end", "start"): 2, ("end", "x"): 3}),
        ("007,7\nNA,null\n", {("007", "7"): 1, ("NA", "null"): 1}),
        ("from,to\n007,7\nNA,null\n", {("007", "7"): 1, ("NA", "null"): 1}),
        ("source,target\n1,2.0\n2,3.0\n", NUMBERED),
        ("from;to\n1.001;7\n1001;8\n1 001;9\n", {("1001", each): 1 for each in "789"}),
        (";a;b;c\na;0;1,5;1.200\nb;1,5;0;0\nc;1.200;0;0", {("a", "b"): 1.5, ("a", "c"): 1200}),
        ("from to\n1e+05 7\n100000 8\n", {("100000", "7"): 1, ("100000", "8"): 1}),
        ("1.0 v\n1 v\n", {("1.0", "v"): 1, ("1", "v"): 1}),
        ("Jos\xe9,ann\nann,Jose\u0301\n", {("Jos\xe9", "ann"): 2}),
        ('from,to,weight\nann,bob,"$2.00"\nbob,cy,50%\n', WEIGHTED),
        ("from;to;weight\nann;bob;1.234,5\n", {("ann", "bob"): 1234.5}),
        ("from,to,year\nann,bob,1999\nbob,cy,2001\n", PLAIN),
        ("#source,target\nann,bob\nbob,cy\n", PLAIN),
        ("1 2\n#7 8\n2 3\n", NUMBERED),
        (",ann,bob,cy\nann,0,2,0\ncy,0,0.5,0\nbob,2,,0.5\n", WEIGHTED),
        ("ann,bob,cy\n0,2,0\n2,0,0.5\n0,0.5,0\n", WEIGHTED),
        ("% bip unweighted\n1 1\n2 1\n", {("left 1", "right 1"): 1, ("left 2", "right 1"): 1}),
        ("New York\tSão Paulo, SP\n", {("New York", "São Paulo, SP"): 1}),
    ],
)
def test_an_edge_list_reads_however_it_is_written(read, name, text, expected):
    assert edges(read(text, name)) == expected


def test_quotes_keep_a_separator_in_a_name(read):
    assert read('"Fox, ""A""",bob\n5" disk,Flat # 4\nbob,5" disk').names == [
        'Fox, "A"',
        "bob",
        '5" disk',
        "Flat # 4",
    ]
    assert edges(read('"New York" Rome 2\n')) == {("New York", "Rome"): 2}


def test_repeats_and_directions_add_up_and_cancelled_nodes_stay(read):
    network = read("x z 1\nz x 2\nx z 4\nx x 3\nx x 1\np q 1\nq p -1\n", signed=True)
    assert edges(network) == {("x", "z"): 7, ("x", "x"): 4}
    assert network.names == ["x", "z", "p", "q"]


def test_hashtags_below_a_header_are_nodes(read):
    assert edges(read("source,target\n#a,#b\n", "g.csv")) == {("#a", "#b"): 1}


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("", "g.txt", "has no nodes"),
        ("source,target\n", "g.csv", "has no nodes"),
        ("source target\n", "g.txt", "has no nodes"),
        ("0 0\n", "g.graph", "has no nodes"),
        ("1 2\n\n# note\n3\n", "g.txt", "line 4: the source or the target is blank"),
        ("1 2 1\n2 3\n3 4 1\n", "g.txt", "line 2: the weight is blank"),
        ("1,2,1\n2,3,nan\n", "g.txt", "line 2: the weight 'nan'"),
        ("1,2,1\n2,3,1e999\n", "g.txt", "line 2: the weight '1e999'"),
        ("1 2 1\n2 3 high\n", "g.txt", "line 2: the weight 'high'"),
        ("1 2 1\n2 3 -1\n", "g.txt", "line 2: .* --objective signed"),
        ("from,to,weight\n1,2,1\n\n2,3,\n", "g.csv", "line 4: the weight is blank"),
        ("from,to\n1,2\n,3\n", "g.csv", "line 3: the source or the target is blank"),
        ("1;2;1,234\n2;3;5\n", "g.csv", "line 1: .* decimals or thousands"),
        ('1,2\n"2,3\n', "g.txt", "line 2: a quote is not closed"),
        ("hero,friend\n1,2\n2,3\n", "g.csv", "line 1: .* could be a header or an edge"),
        ("source target\nsource a\n", "g.txt", "line 1: .* could be a header or an edge"),
        ("node1,node2\nnode2,node3\n", "g.csv", "line 1: .* could be a header or an edge"),
        ("my title\nsource target\n1 2\n", "g.txt", "line 2: this looks like a header"),
        ("from,to,score,count\n1,2,3,4\n", "g.csv", "both 'score' and 'count'"),
        ("ann #x\n#x bob\n", "g.txt", "line 2: this could be a comment, or a row"),
        ("0,1,1\n1,0,0\n1,0,0\n", "g.csv", "adjacency matrix"),
        ("My graph\nann\tbob\nbob\tcy\n", "g.tsv", "line 1: the source or the target is blank"),
        ("1 2 3 4 5\n", "g.txt", "5 cells and no header"),
        ("3 2\n1 2\n2 3\n", "g.txt", "line 1: .* an edge, or the counts"),
        ("3 3\n1 2 1\n2 3 1\n", "g.txt", "line 1: .* declares 3 edges, and there are 2"),
        ("3 2\n1 2 1\n2 4 1\n", "g.txt", "line 3: there is no node 4"),
        ("9999999999 1\n1 2 1\n", "g.txt", "the limit is 50,000,000"),
        ("9999999999 1\n2\n1\n", "g.graph", "the limit is 50,000,000"),
        ("3 2\n2\n1 3\n", "g.graph", "line 3: nodes 2 and 3 disagree"),
        ("2 1 1\n2 5\n1 6\n", "g.graph", "line 2: nodes 1 and 2 disagree"),
        ("2 1 1\n2 5\n1\n", "g.graph", "line 3: .* 2 for each neighbour"),
        ("2 2\n2\n1\n", "g.graph", "line 1: it declares 2 edges"),
        ("2 1\n2\n0\n", "g.graph", "line 3: there is no node 0"),
        ("2 1\n\n2\n1\n", "g.graph", "line 4: this is past the last"),
        ("3\n1 2\n", "g.txt", "has 3 weights, and this has 2"),
        ("3\n1 2\n-3\n", "g.txt", "line 3: .* --objective signed"),
        ("3\n1 x\n3\n", "g.txt", "line 2: 'x' is not a number"),
        ("900000\n1\n", "g.txt", "the limit is 1,000,000,000"),
        (f"{BANNER} coordinate real general\n2 2 1\n1 2 0,5\n", "g.mtx", "line 3: '0,5'"),
        (f"{BANNER} coordinate real general\n2 2 900000000\n1 2 1\n", "g.mtx", "there are 1"),
        (f"{BANNER} coordinate pattern general\n2 3 1\n1 2\n", "g.mtx", "is square"),
        (f"{BANNER} coordinate pattern symmetric\n2 2 2\n1 2\n2 1\n", "g.mtx", "line 3: .* both"),
        (f"{BANNER} array real general\n900000 900000\n1\n", "g.mtx", "the limit is"),
        ('<!DOCTYPE g [<!ENTITY a "b">]>\n<graphml/>', "g.graphml", "line 1: .* entity"),
        (graphml("<node id='a'>\n"), "g.graphml", "line 7: this is not well-formed"),
        (graphml("<edge source='a'/>"), "g.graphml", "line 6: this edge lacks"),
        (graphml("<node id='a'><graph></graph></node>"), "g.graphml", "line 6: a second graph"),
        ("a;b;1.200\nb;c;5\n", "g.csv", "line 1: .* decimals or thousands"),
        (",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\nTotal,1,2,1\n", "g.csv", "remove any totals"),
        ("Person,Friend\nann,bob\nbob,cy\n", "g.csv", "line 1: .* a header or an edge"),
        ("u v\na b\nb c\n", "g.txt", "line 1: .* a header or an edge"),
        ("#python,ann\nann,bob\nbob,cy\n", "g.csv", "line 1: this could be a comment"),
        ("from,to,miles\nann,bob,3\n", "g.csv", "'miles' could be it"),
        ("1 2 1400000000\n", "g.txt", "line 1: .* looks like times"),
        ("# a\nb 2\nc 3\n# b\nc 4\n", "g.txt", "LGL"),
        ("0 1 2\n1 2 3\n", "g.adjlist", "each node's neighbours"),
        ("50000000 1\n1 2 1\n", "g.txt", "line 1: .* nodes that are in no edge"),
        (f"{BANNER} coordinate pattern general\n40000000 40000000 0\n", "g.mtx", "in no edge"),
        (graphml("<hyperedge/>"), "g.graphml", "line 6: a hyperedge"),
        ("*Vertices 2\n*Edges\n1 2\n", "g.net", "Pajek"),
        ("graph [\n node [\n id 1\n", "g.gml", "GML"),
    ],
)
def test_a_bad_or_ambiguous_file_is_refused_with_its_cause(read, text, name, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(text, name)


def test_the_format_settles_an_ambiguous_first_line(read):
    assert edges(read("hero,friend\n1,2\n2,3\n", "g.csv", format="table")) == NUMBERED
    assert len(edges(read("hero,friend\n1,2\n2,3\n", "g.csv", format="edges"))) == 3
    assert edges(read("3 2\n1 2\n2 3\n", format="gset")) == {(1, 2): 1, (2, 3): 1}
    assert edges(read("3 2\n1 2\n2 3\n", format="edges")) == {("1", "2"): 1, ("2", "3"): 2}
    with pytest.raises(InputError, match="Choose from: edges"):
        read("1 2", format="pajek")


def test_names_that_differ_only_in_case_are_two_nodes_and_are_pointed_out(read, caplog):
    assert len(read("ann bob\nbob Ann\n").names) == 3 and "'ann' and 'Ann'" in caplog.text


def test_the_weight_is_chosen_by_name_or_number_or_ignored(read):
    text = "ann,bob,-9,2\nbob,cy,x,0.5\n"
    assert edges(read(f"from,to,weight,Miles\n{text}", "g.csv", weight="miles")) == WEIGHTED
    assert edges(read(text, weight="4")) == WEIGHTED
    assert edges(read(text, weight="none")) == PLAIN
    with pytest.raises(InputError, match=r"no 'km'.*Miles"):
        read(f"from,to,weight,Miles\n{text}", weight="km")


def test_lines_keep_their_numbers_across_blocks(read, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK", 16)
    text = "# note\n" * 5 + "".join(f"{at} {at + 1} 2\n" for at in range(30))
    assert edges(read(text)) == {tuple(sorted((str(at), str(at + 1)))): 2 for at in range(30)}
    assert edges(read("40 1\n40\n" + "\n" * 38 + "1\n", "g.graph")) == {(1, 40): 1}
    with pytest.raises(InputError, match="line 36"):
        read(text + "1 2 x\n")


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
def test_what_networkx_writes_is_read_back(tmp_path, delimiter):
    graph = nx.Graph([("ann", "bob", {"note": "a, b", "weight": np.float64(2)}), ("cy", "di")])
    graph.add_edge("bob", "cy", weight=0.5, miles=7)
    nx.write_edgelist(graph, tmp_path / "g", delimiter=delimiter)
    assert edges(read_graph(tmp_path / "g", signed=False)) == WEIGHTED | {("cy", "di"): 1}
    assert edges(read_graph(tmp_path / "g", signed=False, weight="miles"))["bob", "cy"] == 7


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "jsonl", "tsv", "db", "duckdb", "csv.xz"])
def test_a_table_of_any_format_is_read(tmp_path, suffix):
    path = tmp_path / f"g.{suffix}"
    write_table(path, Table(["to", "weight", "from"], [["bob", 2, "ann"], ["cy", 0.5, "bob"]]))
    assert edges(read_graph(path, signed=False)) == WEIGHTED


def test_a_workbook_without_a_header_does_not_lose_its_first_edge(tmp_path):
    write_table(tmp_path / "g.xlsx", Table(["ann", "bob"], [["bob", "cy"]]))
    assert edges(read_graph(tmp_path / "g.xlsx", signed=False)) == PLAIN


@pytest.mark.parametrize("code", ["#,##0", "00000", "0%", '"$"#,##0.00'])
def test_a_workbooks_formats_change_no_node_and_no_weight(tmp_path, code):
    with xlsxwriter.Workbook(tmp_path / "g.xlsx") as book:
        sheet, style = book.add_worksheet(), book.add_format({"num_format": code})
        sheet.write_row(0, 0, ["source", "target", "weight"])
        for row, (source, *rest) in enumerate([(1001, 1002, 1234.5), (1002, 1003, 0.07)], 1):
            sheet.write(row, 0, source)
            sheet.write_row(row, 1, rest, style)
    network = read_graph(tmp_path / "g.xlsx", signed=False)
    assert list(map(int, network.names)) == [1001, 1002, 1003]
    assert network.weights.tolist() == [1234.5, 0.07]


def test_a_matrix_without_names_is_read_from_five_nodes_or_when_asked(read):
    ring = np.roll(np.eye(5, dtype=int), 1, axis=1)
    text = "\n".join(",".join(map(str, row)) for row in ring + ring.T)
    assert edges(read(text, "g.csv")) == {(1, 2): 1, (2, 3): 1, (3, 4): 1, (4, 5): 1, (1, 5): 1}
    assert edges(read("0,1,1\n1,0,0\n1,0,0", format="matrix")) == {(1, 2): 1, (1, 3): 1}


@pytest.mark.parametrize(
    ("text", "given", "balance"),
    [
        ("a b\nb c\n", None, None),
        ("a b\nb c\n", True, [1, 0, -1]),
        ("% asym unweighted\n1 2\n2 3\n", None, [1, 0, -1]),
        ("# Directed graph: roads\n1\t2\n2\t3\n", False, None),
        ("Source,Target,Type\na,b,Directed\n", None, [1, -1]),
        (",a,b,c\na,0,1,0\nb,0,0,2\nc,4,0,0\n", None, [-3, 1, 2]),
        (",a,b,c\na,0,1,4\nb,0,0,2\nc,0,0,0\n", None, None),
        (graphml("<edge source='a' target='b'/>"), None, [4, -4]),
    ],
)
def test_a_file_is_directed_if_it_says_so(read, text, given, balance):
    found = read(text, directed=given).balance
    assert (found if found is None else found.tolist()) == balance


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("4 2\n1 2 5\n4 2 7\n", "gset.txt"),
        ("% note\n4 2 1\n2 5\n1 5 4 7\n% note\n\n2 7\n\n", "g.graph"),
        ("4 2 001\n2 5\n1 5 4 7\n\n2 7\n", "metis.txt"),
        ("4 2 11\n9 2 5\n9 1 5 4 7\n9\n9 2 7\n", "g.graph.gz"),
        ("4 2 101\n9 2 5\n9 1 5 4 7\n9\n9 2 7\n", "g.metis"),
        ("4 2 111 2\n8 9 9 2 5\n8 9 9 1 5 4 7\n8 9 9\n8 9 9 2 7\n", "g.graph"),
        ("4\r\n5 0 0\r\n0 7\r\n0\r\n", "cplib.txt.gz"),
        (f"{BANNER} coordinate integer symmetric\n% note\n4 4 2\n2 1 5\n4 2 7", "g.mtx"),
        (f"{BANNER} coordinate real general\n4 4 4\n2 1 5\n1 2 5\n4 2 7\n2 4 7\n", "g.txt"),
        (f"{BANNER} coordinate integer general\n4 4 3\n2 1 2.25\n1 2 2.75\n2 4 7\n", "g.mtx.gz"),
        (f"{BANNER} array real symmetric\n4 4\n" + "\n".join("0500007000"), "g.mtx"),
    ],
)
def test_numbered_formats_count_an_edge_once_and_keep_isolated_nodes(read, text, name):
    network = read(text, name)
    assert (network.names, edges(network)) == (range(1, 5), {(1, 2): 5, (2, 4): 7})
    assert set(read(text, name, weight="none").weights) <= {1, 2}


def test_counts_above_unweighted_edges_are_not_an_edge(read):
    pairs = [(i, j) for i in range(4) for j in range(i + 1, 4)]
    network = read("4 6\n" + "".join(f"{i} {j}\n" for i, j in pairs))
    assert edges(network) == dict.fromkeys(pairs, 1)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("2 0\n", "g.graph"),
        ("2\n0\n", "g.txt"),
        (f"{BANNER} coordinate pattern general\n2 2 0\n", "g.mtx"),
        (graphml("<node id='a'/><node id='b'/>"), "g.graphml"),
    ],
)
def test_nodes_without_edges_are_a_graph(read, text, name):
    network = read(text, name)
    assert (len(network.names), network.pairs.shape) == (2, (0, 2))


def test_graphml_keeps_every_node_and_edge_and_its_default_weight(read):
    body = (
        '<node id="007"/><node id="b"/><node id="alone"/><edge id="e" source="b" target="007"/>'
        '<edge id="e" source="b" target="007"><data key="w">0.5</data></edge>'
    )
    network = read(graphml(body), "g.xml.gz")
    assert (network.names, edges(network)) == (["007", "b", "alone"], {("007", "b"): 4.5})
    assert read(graphml('<node id="n0"><data key="n">ann</data></node>')).names == ["ann"]


def test_graphml_has_defaults_for_all_and_keeps_edges_with_equal_data(read):
    twice = '<edge source="a" target="b"><data key="k">x</data></edge>' * 2
    text = graphml(twice).replace('for="edge"', 'for="all"')
    text = text.replace("<graph ", '<key id="k" for="edge" attr.name="key"/><graph ')
    assert edges(read(text)) == {("a", "b"): 8}


@pytest.mark.parametrize("name", ["out.csv", "out", "out.part", "out.bib", "out.part.gz"])
def test_communities_are_csv_unless_the_extension_names_a_table(tmp_path, name):
    write_values(tmp_path / name, ["007", "NA", "Fox, A", (0, 1)], np.array([0, 1, 0, 2]))
    with (gzip.open if name.endswith(".gz") else open)(tmp_path / name, "rt") as file:
        rows = list(map(tuple, csv.reader(file)))
    assert rows == [
        ("variable", "value"),
        ("007", "0"),
        ("NA", "1"),
        ("Fox, A", "0"),
        ("(0, 1)", "2"),
    ]


def test_numbered_nodes_are_written_as_numbers(tmp_path):
    write_values(tmp_path / "out.parquet", range(1, 3), [5, 6])
    written = read_table(tmp_path / "out.parquet").to_arrow().to_pydict()
    assert written == {"variable": [1, 2], "value": [5, 6]}


@pytest.mark.parametrize("family", ["modularity", "multicut", "maxcut"])
def test_benchmark_files_give_the_graph_that_the_scorer_reads(shared, family):
    scorer = runpy.run_path(str(shared / "tools/score_solution.py"))["FAMILIES"][family]
    paths = sorted((shared / "data/search" / family).glob("*.gz"))
    assert paths
    for path in paths:
        expected, network = scorer.read(path), read_graph(path, signed=family != "modularity")
        names = np.array(network.names, np.int64)
        assert sorted(names) == list(expected.names), path
        pairs = np.sort(names[network.pairs], axis=1)
        order = np.lexsort(pairs.T[::-1])
        assert np.array_equal(pairs[order], np.array(expected.names)[expected.edges]), path
        assert np.array_equal(network.weights[order], expected.weights), path


def test_a_column_that_only_ends_like_an_id_could_be_the_weight(tmp_path):
    (path := tmp_path / "g.csv").write_text("from,to,paymentId,order_id\nann,bob,7,8\n")
    assert read_graph(path, signed=False).weights.tolist() == [1]
    path.write_text("from,to,paid\nann,bob,7\n")
    with pytest.raises(InputError, match="'paid' could be it"):
        read_graph(path, signed=False)


def test_a_first_row_that_holds_the_weights_name_is_the_header(tmp_path):
    (path := tmp_path / "g.csv").write_text("Caller,Callee,Minutes\nann,bob,7\n")
    network = read_graph(path, signed=False, weight="Minutes")
    assert (network.names, network.weights.tolist()) == (["ann", "bob"], [7])
