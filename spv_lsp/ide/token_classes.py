"""The classes of semantic tokens, which an editor is told of before it asks for any."""

from enum import IntEnum, IntFlag


class Class(IntEnum):
    NAMESPACE = 0
    TYPE = 1
    PARAMETER = 2
    VARIABLE = 3
    PROPERTY = 4
    ENUM_MEMBER = 5
    FUNCTION = 6
    MACRO = 7
    KEYWORD = 8
    STRING = 9
    NUMBER = 10
    LABEL = 11


class Modifier(IntFlag):
    DECLARATION = 1
    READONLY = 2
    STATIC = 4
    DEFAULT_LIBRARY = 8
