"""Read the `!spirv.*` types, and hold them to the rules that MLIR applies as it parses."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from spv_lsp.dialect import release_changes
from spv_lsp.dialect.model import Dialect, per_dialect
from spv_lsp.dialect.release_changes import ReleaseRange
from spv_lsp.model.attributes import IntegerAttr
from spv_lsp.model.types import (
    BOOL,
    I64,
    UNKNOWN,
    ArrayType,
    CooperativeMatrixType,
    Decoration,
    FloatType,
    HandleType,
    ImageType,
    IntegerType,
    MatrixType,
    Member,
    PointerType,
    RuntimeArrayType,
    SampledImageType,
    SpirvType,
    StructType,
    TensorArmType,
    Type,
    VectorType,
)
from spv_lsp.syntax.reader import Mismatch, Reader, with_article
from spv_lsp.syntax.tokens import TokenTree
from spv_lsp.syntax.values import attributes as read_attributes
from spv_lsp.syntax.values import types as read_types
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import closest, shortened

_FLOATS = ("f32", "f16", "f64", "bf16", "f8E4M3FN", "f8E5M2")
_IMAGE_ENUMS = ("Dim", "ImageDepthInfo", "ImageArrayedInfo", "ImageSamplingInfo", "ImageSamplerUseInfo", "ImageFormat")


def read(outer: Reader, item: TokenTree) -> Type:
    syntax = type_syntaxes(outer.dialect).get(item.text.removeprefix(f"!{outer.dialect.prefix}."))
    if syntax and not syntax.usage and item.children is None:
        return syntax.read(outer)
    name, body = named_body(outer, item, "type", type_names(outer.dialect))
    found = type_syntaxes(outer.dialect)[name].read(body)
    body.finish()
    return found


def named_body(outer: Reader, item: TokenTree, noun: str, names: Collection[str]) -> tuple[str, Reader]:
    """The mnemonic and body of `!spirv.name<body>`, or of its long spelling `!spirv<name<body>>`."""
    written, body = item.text, outer.inside(item)
    span, long = item.head, "." not in written
    if long:
        word = body.take("WORD", f"the name of a SPIR-V {noun}")
        written, span = f"{written}.{word.text}", word.span
    if written not in names:
        meant = None if long else closest(written, names)
        raise Mismatch(f"unknown {noun} '{shortened(written)}'", span, f"unknown-{noun}", meant)
    if item.children is None:
        raise Mismatch(f"expected '<' directly after '{written}'", span)
    mnemonic = written.partition(".")[2]
    if long and release_changes.UNBRACKETED_ENUMS.has(outer.dialect):
        long = all(enum.mnemonic != mnemonic for enum in outer.dialect.enums.values())
    return mnemonic, body.enter("<") if long else body


def _invalid(message: str, span: Span) -> Mismatch:
    return Mismatch(message, span, "invalid-type")


def _keyword(reader: Reader, enum: str) -> str:
    spec = reader.dialect.enums[enum]
    if not reader.accept(","):
        reader.expect(",", then=with_article(spec.noun))
    return reader.keyword(spec).name


def _element(reader: Reader) -> Type:
    """A type that may be part of a SPIR-V type."""
    first = reader.peek()
    found = read_types.read_type(reader)
    if isinstance(found, SpirvType) or (isinstance(found, FloatType) and found.name in _FLOATS[:3]):
        return found
    span = reader.since(first)
    if isinstance(found, VectorType):
        if len(found.shape) != 1:
            raise _invalid(f"a vector inside a SPIR-V type has one dimension, unlike {found}", span)
        if found.length > 4:
            raise _invalid(f"a vector inside a SPIR-V type has at most 4 elements, not {found.length}", span)
        if release_changes.CHECKED_PARTS.has(reader.dialect) and not _is_spirv_part(found):
            raise _invalid(f"a vector inside a SPIR-V type has 2 or more of SPIR-V's scalars, unlike {found}", span)
    elif isinstance(found, IntegerType):
        if found.width not in (1, 8, 16, 32, 64):
            raise _invalid(f"a SPIR-V integer is 1, 8, 16, 32 or 64 bits wide, not {found.width}", span)
    elif found.kind == "bf16" and not release_changes.BF16_ELEMENTS.has(reader.dialect):
        raise _invalid(
            f"bf16 can be part of a SPIR-V type only from MLIR {release_changes.BF16_ELEMENTS.first} on", span
        )
    elif not _is_spirv_part(found) and (
        not isinstance(found, FloatType) or release_changes.CHECKED_PARTS.has(reader.dialect)
    ):
        raise _invalid(f"{shortened(str(found))} cannot be part of a SPIR-V type", span)
    return found


def _is_spirv_part(of: Type) -> bool:
    if isinstance(of, VectorType):
        is_scalar = isinstance(of.element, IntegerType | FloatType) and _is_spirv_part(of.element)
        return len(of.shape) == 1 and of.length in (2, 3, 4, 8, 16) and is_scalar
    if isinstance(of, IntegerType):
        return of.width in (1, 8, 16, 32, 64)
    return isinstance(of, SpirvType) or of is UNKNOWN or (isinstance(of, FloatType) and of.name in _FLOATS)


def _sizes(reader: Reader, count: int, what: str) -> list[int]:
    first = reader.peek()
    shape = read_types.read_dimensions(reader)
    if shape == ():
        reader.fail(what)
    if shape is None or len(shape) != count or None in shape:
        raise Mismatch(f"expected {what}", reader.since(first))
    return [size or 0 for size in shape]


def _stride(reader: Reader) -> int:
    if not reader.accept(","):
        return 0
    reader.expect("stride")
    reader.expect("=")
    number = reader.peek()
    stride = reader.int32(unsigned=True)
    if not stride:
        raise _invalid("an array's stride must be greater than 0", number.span)
    return stride % (1 << 32)  # MLIR reads a negative one as unsigned


def _pointer(reader: Reader) -> Type:
    return PointerType(reader.dialect.prefix, _element(reader), _keyword(reader, "StorageClass"))


def _array(reader: Reader) -> Type:
    first = reader.peek()
    (length,) = _sizes(reader, 1, "one length, as in '4 x f32'")
    if not length:
        raise _invalid("an array's length must be greater than 0", Span(first.start, first.start + 1))
    return ArrayType(reader.dialect.prefix, length, _element(reader), _stride(reader))


def _runtime_array(reader: Reader) -> Type:
    return RuntimeArrayType(reader.dialect.prefix, _element(reader), _stride(reader))


def _matrix(reader: Reader) -> Type:
    count = reader.peek()
    (columns,) = _sizes(reader, 1, "a number of columns, as in '3 x vector<3xf32>'")
    if not 2 <= columns <= 4:
        raise _invalid(f"a matrix has 2, 3 or 4 columns, not {columns}", count.span)
    first = reader.peek()
    column = read_types.read_type(reader)
    if column is UNKNOWN:
        return UNKNOWN
    if not (
        isinstance(column, VectorType) and column.shape in ((2,), (3,), (4,)) and isinstance(column.element, FloatType)
    ):
        raise _invalid(f"a matrix column is a vector of 2, 3 or 4 floats, not {column}", reader.since(first))
    return MatrixType(reader.dialect.prefix, columns, column)


def _image(reader: Reader) -> Type:
    return ImageType(reader.dialect.prefix, _element(reader), *(_keyword(reader, enum) for enum in _IMAGE_ENUMS))


def _sampled_image(reader: Reader) -> Type:
    first = reader.peek()
    image = read_types.read_type(reader)
    if image is UNKNOWN:
        return UNKNOWN
    if not isinstance(image, ImageType):
        raise _invalid(f"a sampled image holds an image type, not {image}", reader.since(first))
    if image.dim in ("Buffer", "SubpassData") and not release_changes.SAMPLED_BUFFERS.has(reader.dialect):
        raise _invalid(f"an image of dimension {image.dim} cannot be sampled", reader.since(first))
    return SampledImageType(reader.dialect.prefix, image)


def _grid(reader: Reader) -> tuple[str, int, int, Type]:
    rows, columns = _sizes(reader, 2, "rows and columns, as in '16x16xf32'")
    return reader.dialect.prefix, rows, columns, _element(reader)


def _cooperative_matrix(reader: Reader) -> Type:
    grid = _grid(reader)
    return CooperativeMatrixType(*grid, _keyword(reader, "Scope"), _keyword(reader, "CooperativeMatrixUseKHR"))


def _nv_matrix(reader: Reader) -> Type:
    return CooperativeMatrixType(*_grid(reader), _keyword(reader, "Scope"), kind="NV.coopmatrix")


def _joint_matrix(reader: Reader) -> Type:
    grid, layout = _grid(reader), _keyword(reader, "MatrixLayout")
    return CooperativeMatrixType(*grid, _keyword(reader, "Scope"), layout=layout, kind="jointmatrix")


def _tensor(reader: Reader) -> Type:
    first = reader.peek()
    shape = read_types.read_dimensions(reader)
    if shape == ():
        raise _invalid("a tensor needs at least one dimension, or '*x' for an unknown rank", first.head)
    if shape and 0 in shape:
        raise _invalid("a tensor's dimensions must be greater than 0", first.head)
    if shape and None in shape and any(shape):
        raise _invalid("a tensor's dimensions must be all known or all '?'", reader.since(first))
    return TensorArmType(reader.dialect.prefix, shape, _element(reader))


def _handle(kind: str) -> Callable[[Reader], Type]:
    return lambda reader: HandleType(reader.dialect.prefix, kind)


def _struct(reader: Reader) -> Type:
    prefix, enclosing, name = reader.dialect.prefix, reader.reading.open_structs, ""
    if reader.at("WORD"):
        word = reader.next()
        name = word.text
        if reader.done:
            if name not in enclosing:
                raise _invalid(f"struct '{name}' can be named alone only inside its own definition", word.span)
            return StructType(prefix, (), name, is_reference=True)
        if name in enclosing:
            raise _invalid(f"an enclosing struct is already named '{name}'", word.span)
        reader.expect(",")
    enclosing.append(name)
    try:
        members = _members(reader.enter("("))
    finally:
        enclosing.pop()
    decorations = []
    while release_changes.STRUCT_DECORATIONS.has(reader.dialect) and reader.accept(","):
        decorations.append(_decoration(reader))
    return StructType(prefix, members, name, _in_order(decorations))


def _in_order(decorations: list[Decoration]) -> tuple[Decoration, ...]:
    return tuple(sorted(decorations, key=str) if len(decorations) > 1 else decorations)


def _members(reader: Reader) -> tuple[Member, ...]:
    members: list[Member] = []
    for _ in reader.separated():
        first = reader.peek()
        found, offset, decorations = read_types.read_type(reader), None, []
        if release_changes.CHECKED_PARTS.has(reader.dialect) and not _is_spirv_part(found):
            raise _invalid(f"{shortened(str(found))} cannot be a member of a struct", reader.since(first))
        if notes := reader.enter_optional("["):
            for index in notes.separated():
                if not index and notes.at("NUMBER"):
                    offset = notes.integer()
                else:
                    decorations.append(_decoration(notes))
        if members and (offset is None) != (members[0].offset is None):
            raise _invalid("either every member of a struct has an offset, or none has", reader.since(first))
        members.append(Member(found, offset, _in_order(decorations)))
    return tuple(members)


def _decoration(reader: Reader) -> Decoration:
    name = reader.keyword(reader.dialect.enums["Decoration"]).name
    if not reader.accept("="):
        return Decoration(name)
    if not release_changes.DECORATION_ATTRIBUTES.has(reader.dialect):
        return Decoration(name, str(reader.integer()))
    value = read_attributes.read_attribute(reader)
    if isinstance(value, IntegerAttr) and value.value is not None and value.type is not BOOL:
        return Decoration(name, str(value.value) if value.type is I64 else f"{value.value} : {value.type}")
    return Decoration(name, "".join(reader.text(value.span).split()))


class TypeSyntax(NamedTuple):
    mnemonic: str
    read: Callable[[Reader], Type]
    usage: str  # the body, as hover and completion show it; empty if the type has none
    releases: ReleaseRange = ReleaseRange()
    heir: str | None = None  # its mnemonic in later releases


TYPE_SYNTAXES = (
    TypeSyntax("ptr", _pointer, "pointee, storage-class"),
    TypeSyntax("array", _array, "length x element"),
    TypeSyntax("rtarray", _runtime_array, "element"),
    TypeSyntax("struct", _struct, "(members)"),
    TypeSyntax("matrix", _matrix, "columns x column-type"),
    TypeSyntax("image", _image, "sampled-type, dim, depth, arrayed, sampling, sampler-use, format"),
    TypeSyntax("sampled_image", _sampled_image, "image-type"),
    TypeSyntax("coopmatrix", _cooperative_matrix, "rows x columns x element, scope, use", ReleaseRange(first=17)),
    TypeSyntax("coopmatrix", _nv_matrix, "rows x columns x element, scope", ReleaseRange(last=16), "NV.coopmatrix"),
    TypeSyntax("NV.coopmatrix", _nv_matrix, "rows x columns x element, scope", ReleaseRange(first=17, last=18)),
    TypeSyntax(
        "jointmatrix", _joint_matrix, "rows x columns x element, layout, scope", ReleaseRange(first=16, last=19)
    ),
    TypeSyntax("arm.tensor", _tensor, "shape x element", ReleaseRange(first=21)),
    TypeSyntax("sampler", _handle("sampler"), "", ReleaseRange(first=23)),
    TypeSyntax("named_barrier", _handle("named_barrier"), "", ReleaseRange(first=23)),
)


@per_dialect
def type_syntaxes(dialect: Dialect) -> Mapping[str, TypeSyntax]:
    return {syntax.mnemonic: syntax for syntax in TYPE_SYNTAXES if syntax.releases.has(dialect)}


@per_dialect
def type_names(dialect: Dialect) -> Sequence[str]:
    return [f"!{dialect.prefix}.{mnemonic}" for mnemonic in type_syntaxes(dialect)]
