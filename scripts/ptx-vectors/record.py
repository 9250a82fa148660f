"""Runs each PTX form of forms.py on an NVIDIA GPU, and writes its operands and results as gzipped JSON."""

import argparse
import gzip
import json
import re
import struct
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).resolve().parents[2] / "runtime" / "nvidia"))
from driver import DriverError, Gpu  # noqa: E402
from forms import Form, candidates  # noqa: E402
from operands import rows_for, table_name, width_bits  # noqa: E402

FORMS_PER_MODULE = 250


def register_bits(name: str) -> int:
    return max(16, width_bits(name))


def kernel(index: int, form: Form) -> str:
    """One line. A block reads its operands from a row of four 64-bit words, and writes its result over the first."""
    loads = "".join(
        f".reg .b{bits} {name}; ld.global.b{bits} {name}, [row+{8 * position}]; "
        for position, (name, bits) in enumerate(zip("abce", map(register_bits, form.sources)))
    )
    bits = register_bits(form.result)
    return (
        f".visible .entry k{index}(.param .u64 rows) {{ .reg .b64 row; .reg .b32 block; ld.param.u64 row, [rows]; "
        f"cvta.to.global.u64 row, row; mov.u32 block, %ctaid.x; mad.wide.u32 row, block, 32, row; {loads}"
        f".reg .b{bits} d, t; .reg .b16 lo, hi; .reg .pred p, q; {form.code}; st.global.b{bits} [row], d; ret; }}"
    )


def assemble(forms: list[Form], arch: str, cubin: Path) -> list[Form]:
    """Gives the forms that ptxas accepts. The kernel of each is named after its index."""
    source = cubin.with_suffix(".ptx")
    version = max(re.findall(r"\d+\.\d+", output_of("ptxas", "--list-version")), key=float)
    while forms:
        header = f".version {version} .target {arch} .address_size 64"
        source.write_text("\n".join([header, *(kernel(*entry) for entry in enumerate(forms))]) + "\n")
        done = subprocess.run(["ptxas", f"-arch={arch}", source, "-o", cubin], capture_output=True, text=True)
        if done.returncode == 0:
            break
        rejected = {int(line) - 2 for line in re.findall(r"line (\d+); (?:error|fatal)", done.stderr)}
        if not rejected or min(rejected) < 0:
            raise SystemExit(f"ptxas failed:\n{done.stderr}")
        forms = [form for index, form in enumerate(forms) if index not in rejected]
    return forms


def assemble_all(arch: str, folder: str) -> list[tuple[Path, list[Form]]]:
    forms = candidates()
    parts = [forms[start : start + FORMS_PER_MODULE] for start in range(0, len(forms), FORMS_PER_MODULE)]
    cubins = [Path(folder, f"{index}.cubin") for index in range(len(parts))]
    with ThreadPoolExecutor() as pool:
        accepted = pool.map(lambda part, cubin: assemble(part, arch, cubin), parts, cubins)
        return [(cubin, part) for cubin, part in zip(cubins, accepted) if part]


def output_of(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def in_hex(values: list[int]) -> str:
    return " ".join(f"{value:x}" for value in values)


def first_words(gpu: Gpu, function: object, rows: list) -> list[int]:
    memory, address = gpu.shared_bytes(32 * len(rows))
    memory.raw = b"".join(struct.pack("<4Q", *(*row, 0, 0, 0)[:4]) for row in rows)
    gpu.launch(function, len(rows), address)
    gpu.wait()
    words = [row[0] for row in struct.iter_unpack("<4Q", memory.raw)]
    gpu.free(memory)
    return words


def record(scale: int, folder: str) -> dict:
    gpu = Gpu()
    # From sm_100 on, some conversions exist only for the very architecture.
    arch = gpu.architecture + ("a" if int(gpu.architecture[3:]) >= 100 else "")
    tables: dict[str, list] = {}
    recorded = []
    for cubin, forms in assemble_all(arch, folder):
        module = gpu.load(cubin.read_bytes())
        for index, form in enumerate(forms):
            name = table_name(form.sources, form.target)
            if name not in tables:
                tables[name] = rows_for(form.sources, form.target, scale)
            words = first_words(gpu, gpu.kernel(module, f"k{index}"), tables[name])
            results = [word % (1 << register_bits(form.result)) for word in words]
            recorded.append(
                dict(code=form.code, result=form.result, sources=form.sources, operands=name, results=in_hex(results))
            )
    return {
        "gpu": gpu.name,
        "arch": arch,
        "driver": f"for CUDA {gpu.cuda_version}",
        "cuda": re.findall(r"V([\d.]+)", output_of("ptxas", "--version"))[0],
        "operands": {name: [in_hex(column) for column in zip(*rows)] for name, rows in tables.items()},
        "forms": recorded,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--out", type=Path, help="the .json.gz file to write; needs ptxas and a GPU")
    action.add_argument("--list", metavar="sm_NN", help="print the forms that ptxas accepts; needs no GPU")
    parser.add_argument("--scale", type=int, default=1, help="multiplies the number of random operands")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.list:
            print("\n".join(form.code for _, forms in assemble_all(options.list, folder) for form in forms))
        else:
            text = json.dumps(record(options.scale, folder), indent=0)
            options.out.write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    try:
        main()
    except (DriverError, OSError) as error:
        raise SystemExit(f"record.py: {error}") from None
