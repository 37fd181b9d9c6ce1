"""An op's traits, parents and relations, from TableGen's records."""

import re
from collections.abc import Iterator, Sequence

from spv_lsp.dialect.model import Relation
from spv_lsp.generate.dialect.tablegen import Record, Records, is_a, plain

# By the name of the C++ trait or interface, or of the function that a predicate calls.
_TRAITS = {
    "AttrSizedOperandSegments": ("operand-segments",),
    "ConstantLike": ("constant",),
    "FunctionOpInterface": ("function", "symbol"),
    "IsIsolatedFromAbove": ("isolated",),
    "IsTerminator": ("terminator",),
    "NoRegionArguments": ("no-region-arguments",),
    "NoTerminator": ("no-terminator",),
    "SignedOp": ("signed",),
    "SingleBlock": ("single-block",),
    "SingleBlockImplicitTerminator": ("single-block",),
    "SymbolOpInterface": ("symbol",),
    "SymbolTable": ("symbol-table",),
    "UnsignedOp": ("unsigned",),
    "UsableInSpecConstantOp": ("usable-in-spec-constant",),
    "isDirectInModuleLikeOp": ("in-module",),
    "isNestedInFunctionOpInterface": ("in-function",),
    "isNestedInGraphARMOpInterface": ("in-graph",),
}

# The relation, and whether it takes in the results.
_NATIVE_RELATIONS = {
    "SameOperandsAndResultElementType": ("same-element-type", True),
    "SameOperandsAndResultShape": ("same-shape", True),
    "SameOperandsAndResultType": ("same-type", True),
    "SameOperandsElementType": ("same-element-type", False),
    "SameOperandsShape": ("same-shape", False),
    "SameTypeOperands": ("same-type", False),
}

_IMAGE_OF = "cast<SampledImageType>($_self).getImageType()"
_TRANSFORMERS = {
    "$_self": "same-type",
    "cast<PointerType>($_self).getPointeeType()": "pointee-of",
    "cast<VectorType>($_self).getElementType()": "element-of",
    "getElementTypeOrSelf($_self)": "element-of",
    "getUnaryOpResultType($_self)": "bool-like",
    "::getI1SameShape($_self)": "bool-shaped",
    "cast<Type>($_self)": "same-type",
    **{f"cast<{of}Type>($_self).getElementType()": "element-of" for of in ("Complex", "MemRef", "MMAMatrix", "Shaped")},
    "SmallVector<Type>(cast<VectorType>($_self).getNumElements(),cast<VectorType>($_self).getElementType())": (
        "elements-of"
    ),
    _IMAGE_OF: "image-of",
    f"cast<ImageType>({_IMAGE_OF}).getElementType()": "sampled-type-of",
}

_ALL_MATCH = {"AllTypesMatch": "same-type", "AllElementTypesMatch": "same-element-type", "AllRanksMatch": "same-rank"}
_ELEMENT_OF_VALUE = r"getElementTypeOrSelf\(\$_op\.get(Operand|Result)\((\d+)\)\)"
_same_elements = re.compile(rf"\({_ELEMENT_OF_VALUE}=={_ELEMENT_OF_VALUE}\)").search

# Words of the summaries of source dialects' traits that make no relation. A rule of our own checks each one, or its op
# has no conversion.
_WITHOUT_RELATION = (
    "same tensor dimensions", "matching shape", "even number of elements", "position is a multiple",
    "when printing strings", "callee input types", "callee result types", "tensor equivalent",
)  # fmt: skip

_KEYWORD_RELATIONS = {
    "SPIRV_DimIs": "image-is",
    "SPIRV_DimIsNot": "image-is-not",
    "SPIRV_ExecutionScopeAttrIs": "enum-is",
    "SPIRV_ImageOperandIsPresent": "enum-has-any",
    "SPIRV_MSOperandIs": "image-is",
    "SPIRV_SampledOperandIs": "image-is",
}


def flattened(records: Records, references: Sequence[Record]) -> Iterator[Record]:
    for reference in references:
        trait = records[reference]
        if is_a(trait, "TraitList"):
            yield from flattened(records, trait["traits"])
        else:
            yield trait


def _cpp(records: Records, predicate: Record) -> str:
    if is_a(predicate, "CPred"):
        return plain(predicate["predExpr"])
    return " ".join(_cpp(records, records[child]) for child in predicate["children"])


def _name(records: Records, trait: Record) -> str:
    cpp = _cpp(records, records[trait["predicate"]]) if is_a(trait, "PredTrait") else None
    word = re.search(r"\w+", cpp or plain(trait.get("cppInterfaceName") or trait.get("trait") or ""))
    return word[0] if word else ""


def trait_names(records: Records, traits: Sequence[Record]) -> set[str]:
    found = {name for trait in traits for name in _TRAITS.get(_name(records, trait), ())}
    if not records.is_spirv and any(_name(records, trait) == "SingleBlockImplicitTerminator" for trait in traits):
        found.add("implicit-terminator")
    return found


def parent_classes(records: Records, traits: Sequence[Record]) -> list[str]:
    """The C++ classes of the ops that may hold this one."""
    lists = (plain(trait["trait"]) for trait in traits if _name(records, trait) == "HasParent")
    return [name for text in lists for name in text[text.index("<") + 1 : text.index(">")].split(",")]


def relation_of(records: Records, trait: Record, operands: Sequence[str], results: Sequence[str]) -> Relation | None:
    name = _name(records, trait)
    if name in _NATIVE_RELATIONS:
        kind, with_results = _NATIVE_RELATIONS[name]
        return Relation(kind, (*operands, *results) if with_results else tuple(operands))
    if not is_a(trait, "PredTrait") or name in _TRAITS:
        return None
    relation = _predicate_relation(records, trait) or _source_relation(records, trait, operands, results)
    if relation is None and not any(words in trait["summary"] for words in _WITHOUT_RELATION):
        records.unknown(f"the trait '{trait['summary']}'")
    return relation


def _source_relation(
    records: Records, trait: Record, operands: Sequence[str], results: Sequence[str]
) -> Relation | None:
    """Those whose C++ is too long to be matched whole."""
    if is_a(trait, "ShapedTypeMatchesElementCountAndTypes"):
        return Relation("elements-of", (trait["shaped"], trait["elements"]))
    if is_a(trait, "ResultIsHalfSourceVectorType"):
        return Relation("halved", (trait["lhs"], trait["rhs"]))
    if is_a(trait, "TypesMatchWith") and "v2xTyShape" in trait["transformer"]:
        return Relation("doubled", (trait["lhs"], trait["rhs"]))
    if match := _same_elements(_cpp(records, records[trait["predicate"]])):
        values = {"Operand": operands, "Result": results}
        return Relation("same-element-type", (values[match[3]][int(match[4])], values[match[1]][int(match[2])]))
    return None


def _predicate_relation(records: Records, trait: Record) -> Relation | None:
    for tablegen_class, all_match in _ALL_MATCH.items():
        if is_a(trait, tablegen_class):
            return Relation(all_match, tuple(trait["values"]))
    if is_a(trait, "TypesMatchWith"):
        kind = _TRANSFORMERS.get(plain(trait["transformer"]))
        return Relation(kind, (trait["lhs"], trait["rhs"])) if kind else None
    cpp = _cpp(records, records[trait["predicate"]])
    names = tuple(dict.fromkeys(re.findall(r"(?:\$|getProperties\(\)\.)(\w+)", cpp)))
    if is_a(trait, "SPIRV_NoneOrElementMatchImage") and len(names) == 2:
        return Relation("matches-sampled-type", names)
    kind = _KEYWORD_RELATIONS.get(trait["!superclasses"][-1])
    keywords = re.findall(r"(\w+)::(\w+)", cpp)
    if kind is None or len(names) != 1 or not keywords:
        return None
    values = tuple(keyword for _, keyword in keywords)
    return Relation(kind, names, (keywords[0][0], *values) if kind.startswith("image") else values)
