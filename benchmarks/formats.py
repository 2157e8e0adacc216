"""CPU seconds to read a workbook of 50,000 people, here and in another installation of saltus.

Usage: python benchmarks/formats.py [PYTHON...]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import xlsxwriter
from faker import Faker

from common import print_header, print_row, sized

ROWS = sized(50_000, 20)
REPEATS = sized(3, 1)
READ = """
import sys, time, pyarrow.compute, saltus_formats
began = time.process_time()
saltus_formats.read_table(sys.argv[1])
print(time.process_time() - began)
"""


def write(path: Path) -> None:
    Faker.seed(0)
    faker = Faker()
    makers = faker.name, faker.street_address, faker.city, faker.email, faker.phone_number
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        date, money = (
            book.add_format({"num_format": each}) for each in ("dd/mm/yyyy", "$#,##0.00")
        )
        sheet.write_row(0, 0, ["id", "name", "street", "city", "email", "phone", "born", "amount"])
        for row in range(1, ROWS + 1):
            sheet.write_row(row, 0, [row, *(make() for make in makers)])
            sheet.write(row, 6, faker.random_int(15_000, 38_000), date)
            sheet.write(row, 7, faker.random_int(1, 10**6) / 100, money)


def main() -> None:
    print_header("Python", "CPU seconds, the least of three")
    with tempfile.TemporaryDirectory() as folder:
        write(path := Path(folder, "people.xlsx"))
        for python in (sys.executable, *sys.argv[1:]):
            runs = (subprocess.check_output([python, "-c", READ, path]) for _ in range(REPEATS))
            print_row(python, f"{min(map(float, runs)):.2f}")


if __name__ == "__main__":
    main()
