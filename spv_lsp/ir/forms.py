"""Find each statement's form, reading a shape only the first time that it is seen."""

from __future__ import annotations

import logging

from spv_lsp.dialect.model import Dialect
from spv_lsp.ir.nodes import Region, Statement, order
from spv_lsp.syntax import twins
from spv_lsp.syntax.attributes import Attribute
from spv_lsp.syntax.form import Form, Role
from spv_lsp.syntax.pieces import DEDENTED, HEADLESS, LABEL, OPEN, PLAIN
from spv_lsp.syntax.shapes import joined, masked, split_at_names, without_names
from spv_lsp.syntax.statements import read_form
from spv_lsp.syntax.types import Type

_log = logging.getLogger(__name__)
_SPARE_FORMS = 500
_SPARE_CHARACTERS = 1_000_000


class Forms:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self._plain: dict[str, Form] = {}
        self._with_aliases: dict[tuple[object, ...], Form] = {}
        self._originals: dict[tuple[object, ...], Form] = {}
        self._nothing = Form(dialect, "", Role.OTHER, complete=True)
        self._read_count = self._read_size = 0

    def bind(self, statement: Statement) -> Form:
        """Set the statement's `names` and `form`."""
        kind, text = statement.kind, statement.text
        if kind is OPEN:
            text = joined([piece.text for piece in statement.pieces])
        elif kind is not PLAIN and kind not in (LABEL, HEADLESS, DEDENTED):
            statement.names, statement.form = (), self._nothing
            return self._nothing
        parts = split_at_names(text)
        shape = "%".join(parts[::2])
        statement.names = parts[1::2]
        form = self._plain.get(shape)
        if form is None:
            form = self._read(masked(shape))
        if len(form.holes) != len(statement.names):  # a % in a string or a comment
            shape, statement.names = without_names(text)
            form = self._read(masked(shape))
        if form.aliases:
            form = self._read_with(form, visible_aliases(statement, form.aliases))
        statement.form = form
        return form

    def trim(self) -> None:
        """Forget the shapes that typing passes through. Statements keep the forms that they have."""
        if self._read_count > _SPARE_FORMS or self._read_size > _SPARE_CHARACTERS:
            self._plain.clear()
            self._with_aliases.clear()
            self._originals.clear()
            self._read_count = self._read_size = 0

    def _read(self, shape: str) -> Form:
        if shape not in self._plain:
            self._plain[shape] = self._contained(shape, {})
        return self._plain[shape]

    def _read_with(self, plain: Form, aliases: dict[str, Type | Attribute]) -> Form:
        key = (plain.shape, *aliases.items())
        if aliases and key not in self._with_aliases:
            self._with_aliases[key] = self._contained(plain.shape, aliases)
        return self._with_aliases.get(key, plain)

    def _contained(self, shape: str, aliases: dict[str, Type | Attribute]) -> Form:
        self._read_count += 1
        self._read_size += len(shape)
        try:
            common = twins.family(shape)
            key = (common, *aliases.items())
            if key in self._originals:
                return twins.twin(self._originals[key], shape)
            form = read_form(shape, self.dialect, aliases)
            if common and twins.can_be_copied(form):
                self._originals[key] = form
            return form
        except Exception:
            _log.exception("could not read %.200r", shape)
            return Form(self.dialect, shape)


def visible_aliases(statement: Statement, names: tuple[str, ...]) -> dict[str, Type | Attribute]:
    """The values of those aliases that are defined above a statement."""
    chunk: Region = statement.block.region.chunk
    found = {}
    for name in names:
        definition = chunk.aliases.first.get(name)
        if definition and definition.form.value is not None and order(definition) < order(statement):
            found[name] = definition.form.value
    return found
