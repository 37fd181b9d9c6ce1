"""The part of a hover that says how an op fares where the target lacks its types, and what it then computes."""

from __future__ import annotations

from spv_lsp.ide.hover.checklist import UNMET
from spv_lsp.ide.support.markup import Markup
from spv_lsp.lowering.conversion import Lowering, side_of
from spv_lsp.miscompilation.advice import CORNERS, example_of
from spv_lsp.miscompilation.lookup import Narrowing, behaviours_under, was_run
from spv_lsp.miscompilation.table import Behaviour, Extension, common
from spv_lsp.model.conversion_key import conversion_key_of
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.targets.target import Target
from spv_lsp.text.spelling import listing

_WIDENED = {
    "Int8": ("i8", "i32"),
    "Int16": ("i16", "i32"),
    "Float16": ("f16", "f32"),
    "BFloat16TypeKHR": ("bf16", "f32"),
}
_EXTENDED = {Extension.SIGN: "sign-extended", Extension.ZERO: "zero-extended"}


def emulation_hover(markup: Markup, op: ParsedOp, lowering: Lowering, target: Target | None) -> str:
    """An emulation is only called one if it was run, and was right."""
    key, side = conversion_key_of(op), side_of(target)
    behaviours: list[Behaviour] = []
    if key and target and side and was_run(lowering):
        behaviours += behaviours_under(key, Narrowing.of(target, side)).values()
    wrong = next((behaviour for behaviour in behaviours if not behaviour.right and not behaviour.orders), None)
    corner = CORNERS.get(op.key) if wrong else None
    lacked = sorted(lowering.emulated)
    is_right = bool(behaviours) and all(behaviour.is_always_right for behaviour in behaviours)
    sentences = [_widening(name, is_right) for name in lacked]
    if wrong and corner:
        sentences.append(f"It {corner.effect}{example_of(wrong)}.")
    elif wrong and lacked:
        effect = f"each access takes {wrong.array.partition(' x ')[2]} at its own index" if wrong.array else ""
        return f"{UNMET} " + markup.prose(
            f"It computes something else, since the target lacks {listing(lacked, 'and')}"
            f"{f': {effect}' if effect else example_of(wrong)}."
        )
    elif lacked and op.key != "scf.for":
        sentences += [_condition(behaviour) for behaviour in behaviours if not behaviour.is_always_right][:1]
    return markup.prose(" ".join(sentences))


def _widening(feature: str, is_right: bool) -> str:
    what = "The buffer is made of 32-bit words"
    if feature in _WIDENED:
        narrow, wide = _WIDENED[feature]
        what = f"{narrow} is emulated with {wide}" if is_right else f"{narrow} is held in an {wide}"
    return f"{what}, since the target lacks {feature}."


def _condition(behaviour: Behaviour) -> str:
    wanted = {common(extension for extension in least if extension) for least in behaviour.right}
    ways = [words for extension, words in _EXTENDED.items() if extension in wanted]
    return f"The op reads all 32 bits, so it is right only if they are {listing(ways)}."
