import numpy as np

from saltus_graph import demo


def test_the_demo_fits_one_screen_and_shows_a_move_its_option_and_their_curves(cli):
    status, out, _ = cli("demo")
    lines = out.splitlines()
    assert status == 0 and len(lines) <= 24 and max(map(len, lines)) <= 80
    assert "def move_item(" in out and "move <follow" in out
    drawn = "".join(line.partition("|")[2] for line in lines)
    assert set(drawn) == {" ", "*", "o"}


def test_the_chart_puts_each_score_in_its_row():
    rising, flat = np.linspace(0, 0.7, 7), np.full(7, 0.2)
    rows = [line.split(" |") for line in demo.chart({"o": flat, "*": rising}).splitlines()[:-1]]
    assert [float(score) for score, _ in rows] == [0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0]
    assert ["o" in marks for _, marks in rows] == [at == 5 for at in range(8)]
    assert rows[-1][1][0] == rows[0][1][6 * demo.STEP] == "*"
