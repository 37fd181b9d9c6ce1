"""Read the cases of all rules, which are in `FAMILY/TOPIC.txt` beside this file. A case is one slip and its mend:

    === read-only-storage: the storage class Input is read-only
    tools: storage class is read-only
    in Vertex
    spirv.GlobalVariable @v {location = 0 : i32} : !spirv.ptr<f32, ‹Input→Output›>
    main @v
    %one = spirv.Constant 1.0 : f32
    %p = spirv.mlir.addressof @v : !spirv.ptr<f32, ‹Input→Output›>
    spirv.Store "‹Input→Output›" «%p», %one : f32

The heading has the code and a part of the message, or `ok: what it shows` for a text with no slip. Releases may come
before the code, as in `=== 15-19 code: ...`; without them it is for the newest. In the text,

    «bad→good»   is the range of the one diagnostic, and what mends it
    «word»       is that range, where the mend lies elsewhere or is left out
    ‹bad→good›   is such a mend

These lines are optional, and save writing a whole module:

    tools: TEXT     a part of what the serializer or spirv-val says, or `nothing` if they miss a rule of the
                    specification. Cases in `mlir/` are judged by mlir-opt instead.
    with %x: f32    puts the lines after it into a function with these arguments
    kernel %x: f32  the same for gpu, arith and the like: a func.func that is bound for SPIR-V, but has no target
    in MODEL ...    makes a module with the entry point @main of that execution model; the lines after it declare things
                    before @main. Further words are a version (v1.3 if none), `vulkan` or `opencl` for a target of that
                    API, the models (`Physical32/OpenCL`), capabilities and extensions.
    main @a, @b     starts the body of @main, and lists its interface. The last `spirv.Return` is supplied.
    modes           starts its execution modes, such as `"LocalSize", 8, 1, 1`, in place of the usual ones
"""  # noqa: RUF002

import re
from dataclasses import dataclass
from pathlib import Path

from spv_lsp.dialect.releases import NEWEST, RELEASES

_HEAD = re.compile(r"(?:(\d+)-(\d+) )?([\w-]+): (.*)\n?(?:tools: (.*)\n)?")
_CHOICE = re.compile(r"([«\u2039])([^→»\u203a]*)(?:→([^»\u203a]*))?[»\u203a]")
_FRAME = re.compile(r"in (.*?)$\n?(.*?)(?:^main\b(.*?)$\n?(.*?))?(?:^(modes)$\n?(.*))?", re.MULTILINE | re.DOTALL)
_START, _END = "\x02", "\x03"  # stand around the range while a text is put into its frame
_USUAL_MODES = {"GLCompute": '"LocalSize", 1, 1, 1', "Fragment": '"OriginUpperLeft"'}
_ABI = "spirv.entry_point_abi = #spirv.entry_point_abi<>"
_APIS = {"vulkan": "Vulkan", "opencl": "OpenCL"}


@dataclass(frozen=True)
class Case:
    file: str  # such as "vulkan/resources"
    release: int
    code: str
    message: str
    tools: str | None
    bad: str
    good: str | None  # None if the case shows no mend
    range: tuple | None

    @property
    def name(self):
        return f"{self.file} {self.release} {self.code}: {self.message}"

    @property
    def is_mlirs(self):
        return self.file.startswith("mlir/")


def _bare(word):
    return word.strip(_START + _END)


def _module(words, declarations, interface, body, has_modes, modes):
    model, *words = words.split()
    is_kernel = _bare(model) == "Kernel"

    def take(wanted, default=None):
        found = [word for word in words if wanted(_bare(word))]
        words[:] = [word for word in words if word not in found]
        return found if default is None else [*found, default][0]

    version = take(re.compile(r"v\d\.\d").fullmatch, "v1.2" if is_kernel else "v1.3")
    api = take(_APIS.__contains__, "")
    models = take(lambda word: "/" in word, "Physical64/OpenCL" if is_kernel else "Logical/GLSL450")
    extensions = take(lambda word: word.startswith("SPV_"))
    capabilities = [*(["Kernel", "Addresses"] if is_kernel else ["Shader"]), *words]
    triple = f"#spirv.vce<{version}, [{', '.join(capabilities)}], [{', '.join(extensions)}]>"
    target = f"#spirv.target_env<{triple}, api={_APIS.get(api)}, #spirv.resource_limits<>>"
    target = target.replace(_START, "").replace(_END, "")
    attributes = f"attributes {{spirv.target_env = {target}}} " if api else ""
    modes = modes if has_modes else _USUAL_MODES.get(_bare(model), "")
    lines = [
        f"spirv.module {models.replace('/', ' ')} requires {triple} {attributes}{{",
        *declarations.splitlines(),
        'spirv.func @main() "None" {',
        *body.splitlines(),
        "spirv.Return\n}",
        f'spirv.EntryPoint "{model}" @main{"," if interface.strip() else ""}{interface}',
        *(f"spirv.ExecutionMode @main {mode}" for mode in modes.splitlines() if mode),
        "}",
    ]
    return "\n".join(lines)


def _framed(text, release):
    if frame := _FRAME.fullmatch(text):
        text = _module(*frame.groups(""))
    text = re.sub(r"(?ms)^with\b ?(.*?)$(.*)", r'spirv.func @test(\1) "None" {\2\nspirv.Return\n}', text)
    text = re.sub(r"(?ms)^kernel\b ?(.*?)$(.*)", rf"func.func @test(\1) attributes {{{_ABI}}} {{\2\nreturn\n}}", text)
    return text.replace("spirv.", "spv.") if release == 15 else text


def _position(text):
    return text.count("\n"), len(text.rpartition("\n")[2])


def _case(file, release, code, message, tools, text):
    marked = _framed(_CHOICE.sub(lambda one: _START + one[2] + _END if one[1] == "«" else one[2], text), release)
    good = _framed(_CHOICE.sub(lambda one: one[2] if one[3] is None else one[3], text), release)
    before, _, rest = marked.partition(_START)
    where = (_position(before), _position(before + rest.partition(_END)[0])) if rest else None
    bad = marked.replace(_START, "").replace(_END, "")
    return Case(file, release, code, message, tools, bad, good if code == "ok" or good != bad else None, where)


def cases_in(file, text):
    for entry in re.split(r"(?m)^=== ", text)[1:]:
        head = _HEAD.match(entry)
        first, last, code, message, tools = head.groups()
        for release in RELEASES:
            if int(first or NEWEST) <= release <= int(last or NEWEST):
                yield _case(file, release, code, message, tools, entry[head.end() :].rstrip())


CASES = [
    case
    for path in sorted(Path(__file__).parent.glob("*/*.txt"))
    for case in cases_in(f"{path.parent.name}/{path.stem}", path.read_text(encoding="utf-8"))
]
FILES = sorted({case.file for case in CASES})
