"""Random kernels, their text in the gpu dialect and in SPIR-V, and a simulation that runs each thread on its own.

The simulation shares no code with the product. It reads the tree that the text was printed from.
"""

import operator
import random
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import product

SIZES = {"data": 48, "tile": 32, "other": 16}  # the first is a storage buffer, and the others are workgroup memory
# For each operator: what it computes, and its op in the two dialects. All that it is used on is far from overflow.
OPERATORS = {
    "+": (operator.add, "arith.addi", "IAdd"),
    "-": (operator.sub, "arith.subi", "ISub"),
    "*": (operator.mul, "arith.muli", "IMul"),
    "/": (lambda a, b: int(a / b), "arith.divsi", "SDiv"),
    "%": (lambda a, b: a - b * int(a / b), "arith.remsi", "SRem"),
    "&": (operator.and_, "arith.andi", "BitwiseAnd"),
    "^": (operator.xor, "arith.xori", "BitwiseXor"),
    ">>": (operator.rshift, "arith.shrsi", "ShiftRightArithmetic"),
    "min": (min, "arith.minsi", "GL.SMin"),
    "<": (operator.lt, "arith.cmpi slt,", "SLessThan"),
    ">=": (operator.ge, "arith.cmpi sge,", "SGreaterThanEqual"),
    "==": (operator.eq, "arith.cmpi eq,", "IEqual"),
    "u<": (lambda a, b: a % 2**32 < b % 2**32, "arith.cmpi ult,", "ULessThan"),
}


@dataclass(eq=False)
class Do:
    """A statement. An expression is a number, a name, or (operator, left, right)."""

    kind: str  # read, write, atomic, barrier, if, for, halve, call or return
    operands: tuple = ()
    body: list = field(default_factory=list)
    otherwise: list = field(default_factory=list)
    name: str = ""  # of the buffer, or of the variable that the body gets


@dataclass
class Kernel:
    size: tuple[int, int]
    groups: int
    body: list


def random_kernel(seed, in_spirv):
    """Only SPIR-V can return from inside a region, and only it has calls that convert."""
    rng = random.Random(seed)
    size = rng.choice([(4, 1), (8, 1), (16, 1), (16, 1), (4, 2), (4, 4)])
    flat = "x" if size[1] == 1 else ("+", ("*", "y", size[0]), "x")
    serial = iter(range(1000))

    def number(names):
        name = rng.choice([flat, flat, *names, *names, "x", "group", *(["n"] if rng.random() < 0.3 else [])])
        small = rng.choice([1, 1, 2, 3, 4, 8])
        return rng.choice(
            [
                *[name] * 4,
                (rng.choice(["+", "*", "/", "%", "&", "^", "min"]), name, small),
                ("-", rng.choice([size[0] * size[1] - 1, 15, 16]), name),
                ("-", name, small),
                ("+", flat, rng.choice(names or [small])),
                ("+", ("*", rng.choice(names or ["group"]), size[0] * size[1]), flat),
            ]
        )

    def statement(names, depth):
        kinds = ["read"] * 4 + ["write"] * 4 + ["barrier"] * 4 + ["atomic"]
        kind = rng.choice(kinds + (["if"] * 3 + ["for"] * 3 + ["halve"] + ["call", "return"] * in_spirv) * (depth < 3))
        if kind in ("read", "write", "atomic"):
            name, index = rng.choice(["data", "tile", "tile", "other"]), number(names)
            index = ("&", index, 15) if rng.random() < 0.4 else flat if rng.random() < 0.5 else index
            return Do(kind, (index,), name=name)
        if kind == "barrier":
            return Do(kind)
        name = f"k{next(serial)}"
        if kind in ("if", "return"):
            condition = (
                rng.choice(["<", "<", ">=", "==", "u<"]),
                number(names),
                rng.choice([0, 2, 8, 16, "n", *names]),
            )
            if kind == "return":
                return Do("if", (condition,), [Do("return")])
            return Do("if", (condition,), block(names, depth), block(names, depth) * (rng.random() < 0.3))
        if kind == "for":
            long = [[16, 17, 33, 50], [16], []][min(len(names), 2)]  # or the simulation would take too long
            lower, upper = rng.choice([0, 0, 0, 1, flat]), rng.choice([2, 3, 4, "n", "x", *long, *names[:1]])
            return Do(kind, (lower, upper, rng.choice([1, 1, 2, 16])), block([*names, name], depth), name=name)
        if kind == "halve":
            return Do(kind, (rng.choice([2, 4, 8, 16]),), block([*names, name], depth), name=name)
        return Do(kind, (number(names),), block([name], depth), name=name)

    def block(names, depth):
        return [statement(names, depth + 1) for _ in range(rng.randint(1, 3))]

    return Kernel(size, 1 if in_spirv else rng.choice([1, 2, 3]), [statement([], 0) for _ in range(rng.randint(2, 5))])


def simulate(kernel, n):
    """The faults of a run with `n` as the value from outside: pairs of a code and a statement."""
    faults = set()
    for traces in _traces(kernel, n):
        arrivals = defaultdict(int)
        for do, rounds, _ in (event for trace in traces for event in trace if event[0].kind == "barrier"):
            arrivals[do, rounds] += 1
        faults |= {("divergent-barrier", do) for (do, _), count in arrivals.items() if count < len(traces)}
        touches = defaultdict(lambda: defaultdict(set))
        for thread, trace in enumerate(traces):
            barriers = 0
            for do, rounds, index in trace:
                if do.kind == "barrier":
                    barriers += arrivals[do, rounds] == len(traces)
                elif not 0 <= index < SIZES[do.name]:
                    faults.add(("out-of-bounds", do))
                elif do.name != "data":
                    touches[barriers, do.name, index][do].add(thread)
        for place in touches.values():
            for (one, these), (other, those) in product(place.items(), repeat=2):
                if len(these | those) > 1 and (one.kind != other.kind or one.kind == "write"):
                    faults.add(("data-race", one))
    return faults


def indices_taken(kernel, outside_values):
    """For each access: for each time that it runs, the indices of the threads that run it."""
    taken = defaultdict(list)
    for traces in (traces for n in outside_values for traces in _traces(kernel, n)):
        together = defaultdict(set)
        for do, rounds, index in (event for trace in traces for event in trace):
            together[do, rounds].add(index)
        for (do, _), indices in together.items():
            taken[do].append(indices)
    return taken


def _traces(kernel, n):
    """For each workgroup, what each of its threads does."""
    for group in range(kernel.groups):
        traces = []
        for x, y in product(*map(range, kernel.size)):
            _execute(kernel.body, {"x": x, "y": y, "group": group, "n": n}, (), trace := [])
            traces.append(trace)
        yield traces


def _value(expression, names):
    if isinstance(expression, tuple):
        return OPERATORS[expression[0]][0](_value(expression[1], names), _value(expression[2], names))
    return names.get(expression, expression)


def _execute(body, names, rounds, trace):
    """True after a return. A barrier is told from its other executions by the rounds of the loops around it."""
    for do in body:
        numbers = [_value(operand, names) for operand in do.operands]
        if do.kind == "return":
            return True
        if do.kind == "if":
            if _execute(do.body if numbers[0] else do.otherwise, names, rounds, trace):
                return True
        elif do.kind == "call":
            _execute(do.body, {**names, do.name: numbers[0]}, rounds, trace)
        elif do.kind in ("for", "halve"):
            halves = [numbers[0] >> shift for shift in range(numbers[0].bit_length())]
            for position, counter in enumerate(range(*numbers) if do.kind == "for" else halves):
                if _execute(do.body, {**names, do.name: counter}, (*rounds, position), trace):
                    return True
        else:
            trace.append((do, rounds, numbers[0] if numbers else None))
    return False


class _Printer:
    def __init__(self):
        self.lines, self._count = [], 0

    def add(self, text, do=None):
        """`{}` stands for a new value, which is returned."""
        self._count += 1
        self.lines.append((text.replace("{}", f"%v{self._count}", 1), do))
        return f"%v{self._count}"

    def finished(self):
        return "\n".join(text for text, _ in self.lines), [do for _, do in self.lines]


def as_gpu(kernel):
    """The text, and the statement that each of its lines belongs to."""
    out = _Printer()
    types = {name: f"memref<{size}xi32, #spirv.storage_class<Workgroup>>" for name, size in SIZES.items()}
    types["data"] = types["data"].replace("Workgroup", "StorageBuffer")

    def value(expression):
        if isinstance(expression, tuple):
            left, right = value(expression[1]), value(expression[2])
            return out.add(f"{{}} = {OPERATORS[expression[0]][1]} {left}, {right} : index")
        return (
            f"%{expression}" if isinstance(expression, str) else out.add(f"{{}} = arith.constant {expression} : index")
        )

    def block(body):
        for do in body:
            operands = [value(operand) for operand in do.operands]
            if do.kind == "barrier":
                out.add("gpu.barrier", do)
            elif do.kind == "if":
                out.add(f"scf.if {operands[0]} {{")
                block(do.body)
                if do.otherwise:
                    out.add("} else {")
                    block(do.otherwise)
                out.add("}")
            elif do.kind == "for":
                out.add("scf.for %{} = {} to {} step {} {{".format(do.name, *operands))
                block(do.body)
                out.add("}")
            elif do.kind == "halve":
                out.add(f"{{}} = scf.while (%s{do.name} = {operands[0]}) : (index) -> index {{")
                out.add(f"scf.condition({value(('>=', f's{do.name}', 1))}) %s{do.name} : index")
                out.add("} do {")
                out.add(f"^body(%{do.name}: index):")
                block(do.body)
                out.add(f"scf.yield {value(('>>', do.name, 1))} : index")
                out.add("}")
            else:
                place, of = f"%{do.name}[{operands[0]}]", types[do.name]
                forms = {
                    "read": f"{{}} = memref.load {place} : {of}",
                    "write": f"memref.store %own, {place} : {of}",
                    "atomic": f"{{}} = memref.atomic_rmw addi %own, {place} : (i32, {of}) -> i32",
                }
                out.add(forms[do.kind], do)

    abi = f"spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = {[*kernel.size, 1]}>"
    target = "#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, api=Vulkan, #spirv.resource_limits<>>"
    for line in (
        f"module attributes {{gpu.container_module, spirv.target_env = {target}}} {{",
        "gpu.module @kernels {",
        f"gpu.func @main(%data: {types['data']}, %outside: i32) kernel",
        f"  attributes {{known_grid_size = array<i32: {kernel.groups}, 1, 1>, {abi}}} {{",
        *(f"%{name} = gpu.thread_id {name}" for name in "xy"),
        "%group = gpu.block_id x",
        "%n = arith.index_cast %outside : i32 to index",
        *(f"%{name} = memref.alloc() : {types[name]}" for name in ("tile", "other")),
    ):
        out.add(line)
    out.add(f"%own = arith.index_cast {value(('+', 'x', ('*', 'y', 16)))} : index to i32")
    block(kernel.body)
    for line in ("gpu.return", "}", "}", "}"):
        out.add(line)
    return out.finished()


def as_spirv(kernel, with_variables):
    """Counters are variables, as front ends for GLSL have them, or else arguments of blocks."""
    out, functions = _Printer(), [("main", None, kernel.body)]
    classes = dict.fromkeys(SIZES, "Workgroup") | {"data": "Private"}
    types = {name: f"!spirv.ptr<!spirv.array<{size} x i32>, {classes[name]}>" for name, size in SIZES.items()}
    variables = set()

    def value(expression):
        if isinstance(expression, tuple):
            left, right = value(expression[1]), value(expression[2])
            types = "i32, i32" if expression[0] == ">>" else "i32"
            return out.add(f"{{}} = spirv.{OPERATORS[expression[0]][2]} {left}, {right} : {types}")
        if expression in variables:
            return out.add(f'{{}} = spirv.Load "Function" %{expression} : i32')
        return f"%{expression}" if isinstance(expression, str) else out.add(f"{{}} = spirv.Constant {expression} : i32")

    def to_header(do, counter, opening=None):
        if with_variables:
            out.add(f'spirv.Store "Function" %{do.name}, {counter} : i32')
        if opening:
            out.add(opening)
        out.add("spirv.Branch ^header" + ("" if with_variables else f"({counter} : i32)"))

    def loop(do):
        to_header(do, value(do.operands[0]), "spirv.mlir.loop {")
        out.add("^header:" if with_variables else f"^header(%{do.name}: i32):")
        test = ("<", do.name, do.operands[1]) if do.kind == "for" else (">=", do.name, 1)
        out.add(f"spirv.BranchConditional {value(test)}, ^body, ^merge")
        side("body", do.body, "continue")
        out.add("^continue:")
        to_header(do, value(("+", do.name, do.operands[2]) if do.kind == "for" else (">>", do.name, 1)))

    def side(label, body, following):
        out.add(f"^{label}:")
        block(body)
        out.add("spirv.Return" if body and body[-1].kind == "return" else f"spirv.Branch ^{following}")

    def block(body):
        for do in body:
            if do.kind == "barrier":
                out.add("spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>", do)
            elif do.kind == "call":
                functions.append((do.name, do.name, do.body))
                out.add(f"spirv.FunctionCall @{do.name}({value(do.operands[0])}) : (i32) -> ()")
            elif do.kind in ("if", "for", "halve"):
                if do.kind == "if":
                    condition = value(do.operands[0])
                    out.add("spirv.mlir.selection {")
                    out.add(f"spirv.BranchConditional {condition}, ^then, ^else")
                    side("then", do.body, "merge")
                    side("else", do.otherwise, "merge")
                else:
                    loop(do)
                for line in ("^merge:", "spirv.mlir.merge", "}"):
                    out.add(line)
            elif do.kind != "return":
                where, index = classes[do.name], value(do.operands[0])
                of = f"!spirv.ptr<i32, {where}>"
                pointer = out.add(f"{{}} = spirv.AccessChain %{do.name}[{index}] : {types[do.name]}, i32 -> {of}", do)
                forms = {
                    "read": f'{{}} = spirv.Load "{where}" {pointer} : i32',
                    "write": f'spirv.Store "{where}" {pointer}, %own : i32',
                    "atomic": f"{{}} = spirv.AtomicIAdd <Workgroup> <None> {pointer}, %own : {of}",
                }
                out.add(forms[do.kind], do)

    def counters(body):
        for do in body:
            yield from [do.name] * (do.kind in ("for", "halve"))
            yield from counters(do.body + do.otherwise) if do.kind != "call" else ()

    types |= {"ids": "!spirv.ptr<vector<3xi32>, Input>", "outside": "!spirv.ptr<i32, Workgroup>"}
    types["groups"] = types["ids"]
    built_ins = {"ids": ' built_in("LocalInvocationId")', "groups": ' built_in("WorkgroupId")'}
    out.add("spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {")
    for name, of in types.items():
        out.add(f"spirv.GlobalVariable @{name}{built_ins.get(name, '')} : {of}")
    for name, argument, body in functions:  # which grows meanwhile
        out.add(f'spirv.func @{name}({f"%{argument}: i32" if argument else ""}) "None" {{')
        for counter in counters(body) if with_variables else ():
            variables.add(counter)
            out.add(f"%{counter} = spirv.Variable : !spirv.ptr<i32, Function>")
        for variable, of in types.items():
            out.add(f"%{variable} = spirv.mlir.addressof @{variable} : {of}")
        for own, vector, axis in ("x", "ids", 0), ("y", "ids", 1), ("group", "groups", 0):
            loaded = out.add(f'{{}} = spirv.Load "Input" %{vector} : vector<3xi32>')
            out.add(f"%{own} = spirv.CompositeExtract {loaded}[{axis} : i32] : vector<3xi32>")
        out.add('%n = spirv.Load "Workgroup" %outside : i32')
        out.add(f"%own = spirv.IAdd %x, {value(('*', 'y', 16))} : i32")
        block(body)
        out.add("spirv.Return")
        out.add("}")
    out.add('spirv.EntryPoint "GLCompute" @main, @ids, @groups')
    out.add('spirv.ExecutionMode @main "LocalSize", {}, {}, 1'.format(*kernel.size))
    out.add("}")
    return out.finished()
