"""The LLVM dialect's debug info and loop attributes: every field that any release has given them."""

from enum import Enum
from typing import NamedTuple

from kernel_lsp.frontends.mlir import enumerations
from kernel_lsp.frontends.mlir.enumerations import Enumeration


class Plain(Enum):
    NUMBER = "a number"
    FLAG = "true or false"
    STRING = "a string"
    # The others tell "absent" from zero or false.
    OPTIONAL_NUMBER = "a number, or absent"
    BOOLEAN_ATTRIBUTE = "a boolean"
    INTEGER_ATTRIBUTE = "an integer"
    ANY_ATTRIBUTE = "an attribute"


class Kinds(NamedTuple):
    """A reference to another attribute."""

    title: str
    members: frozenset[str]


class Field(NamedTuple):
    name: str
    type: Plain | Enumeration | Kinds
    is_required: bool
    """Text must give it."""
    is_list: bool
    was_required: bool
    """Newer releases let text leave it out. It is still written, for the older ones."""

    @property
    def title(self) -> str:
        return self.type.value if isinstance(self.type, Plain) else self.type.title

    def is_default(self, value: object) -> bool:
        is_plain = self.type in (Plain.NUMBER, Plain.FLAG) or isinstance(self.type, Enumeration)
        return not value and (is_plain or self.is_list)


def _kinds(title: str, names: str, *more: Kinds) -> Kinds:
    return Kinds(title, frozenset(f"di_{name}" for name in names.split()).union(*(each.members for each in more)))


TYPES = _kinds("a type", "basic_type composite_type derived_type null_type string_type subroutine_type")
LOCAL_SCOPES = _kinds("a subprogram or block", "subprogram lexical_block lexical_block_file")
SCOPES = _kinds("a scope", "common_block compile_unit composite_type derived_type file module namespace", LOCAL_SCOPES)
VARIABLES = _kinds("a variable", "local_variable global_variable")
NODES = _kinds(
    "a debug info node", "annotation generic_subrange imported_entity label subrange", TYPES, SCOPES, VARIABLES
)

_TYPE_OF_WORD: dict[str, Plain | Enumeration | Kinds] = {
    "": Plain.NUMBER,
    "flag": Plain.FLAG,
    "string": Plain.STRING,
    "number?": Plain.OPTIONAL_NUMBER,
    "bool": Plain.BOOLEAN_ATTRIBUTE,
    "int": Plain.INTEGER_ATTRIBUTE,
    "any": Plain.ANY_ATTRIBUTE,
    "tag": enumerations.TAGS,
    "opcode": enumerations.OPERATIONS,
    "language": enumerations.LANGUAGES,
    "encoding": enumerations.ENCODINGS,
    "convention": enumerations.CONVENTIONS,
    "emission": enumerations.EMISSION_KINDS,
    "names": enumerations.NAME_TABLES,
    "flags": enumerations.FLAGS,
    "spflags": enumerations.SUBPROGRAM_FLAGS,
    "type": TYPES,
    "scope": SCOPES,
    "variable": VARIABLES,
    "node": NODES,
    "loop": Kinds("a `loop_annotation`", frozenset({"loop_annotation"})),
    "fused": Kinds("a fused location", frozenset({"fused"})),
}

# NAME[:TYPE], in the order of all layouts. `!` marks what text must give, `~` what it once had to, `*` a list.
_FIELDS = {
    "di_basic_type": "tag:tag name:string~ sizeInBits encoding:encoding",
    "di_compile_unit": """recId:distinct isRecSelf:flag id:distinct! sourceLanguage:language! sourceLanguageDialect
        file:di_file! producer:string isOptimized:flag~ emissionKind:emission~ isDebugInfoForProfiling:flag
        nameTableKind:names splitDebugFilename:string importedEntities:node*""",
    "di_composite_type": """recId:distinct isRecSelf:flag tag:tag name:string file:di_file line scope:scope
        baseType:type flags:flags sizeInBits alignInBits dataLocation:di_expression rank:di_expression
        allocated:di_expression associated:di_expression identifier:string discriminator:di_derived_type
        elements:node*""",
    "di_derived_type": """tag:tag name:string file:di_file line scope:scope baseType:type sizeInBits alignInBits
        offsetInBits dwarfAddressSpace:number? flags:flags extraData:any""",
    "di_expression_elem": "opcode:opcode! arguments:*",
    "di_expression": "operations:di_expression_elem*",
    "di_file": "name:string! directory:string!",
    "di_global_variable": """scope:scope name:string linkageName:string file:di_file! line:! type:type!
        isLocalToUnit:flag isDefined:flag alignInBits""",
    "di_global_variable_expression": "var:di_global_variable! expr:di_expression",
    "di_imported_entity": "tag:tag scope:scope! entity:node! file:di_file line name:string elements:node*",
    "di_label": "scope:scope! name:string file:di_file line",
    "di_lexical_block": "scope:scope! file:di_file line column",
    "di_lexical_block_file": "scope:scope! file:di_file discriminator:!",
    "di_local_variable": "scope:scope! name:string file:di_file line arg alignInBits type:type flags:flags",
    "di_namespace": "name:string scope:scope exportSymbols:flag!",
    "di_subprogram": """recId:distinct isRecSelf:flag id:distinct compileUnit:di_compile_unit scope:scope name:string
        linkageName:string file:di_file line scopeLine subprogramFlags:spflags type:di_subroutine_type
        retainedNodes:node* annotations:node*""",
    "di_subrange": "count:any lowerBound:any upperBound:any stride:any",
    "di_subroutine_type": "callingConvention:convention types:type*",
    "loop_annotation": """disableNonforced:bool vectorize:loop_vectorize interleave:loop_interleave unroll:loop_unroll
        unrollAndJam:loop_unroll_and_jam licm:loop_licm distribute:loop_distribute pipeline:loop_pipeline
        peeled:loop_peeled unswitch:loop_unswitch mustProgress:bool isVectorized:bool startLoc:fused endLoc:fused
        parallelAccesses:access_group*""",
    "access_group": "id:distinct!",
    "di_annotation": "name:string! value:string!",
    "di_common_block": "scope:scope! decl:di_global_variable name:string! file:di_file line",
    "di_generic_subrange": "count:any lowerBound:any! upperBound:any stride:any!",
    "di_module": """file:di_file scope:scope name:string configMacros:string includePath:string apinotes:string line
        isDecl:flag""",
    "di_null_type": "",
    "di_string_type": """tag:tag name:string~ sizeInBits alignInBits stringLength:variable
        stringLengthExp:di_expression stringLocationExp:di_expression encoding:encoding""",
    "loop_distribute": """disable:bool followupCoincident:loop followupSequential:loop followupFallback:loop
        followupAll:loop""",
    "loop_interleave": "count:int!",
    "loop_licm": "disable:bool versioningDisable:bool",
    "loop_peeled": "count:int",
    "loop_pipeline": "disable:bool initiationinterval:int",
    "loop_unroll": """disable:bool count:int runtimeDisable:bool full:bool followupUnrolled:loop
        followupRemainder:loop followupAll:loop""",
    "loop_unroll_and_jam": """disable:bool count:int followupOuter:loop followupInner:loop followupRemainderOuter:loop
        followupRemainderInner:loop followupAll:loop""",
    "loop_unswitch": "partialDisable:bool",
    "loop_vectorize": """disable:bool predicateEnable:bool scalableEnable:bool width:int followupVectorized:loop
        followupEpilogue:loop followupAll:loop""",
}


def _field(word: str) -> Field:
    name, _, described = word.partition(":")
    kind = described.rstrip("!~*")
    named = _TYPE_OF_WORD.get(kind) or Kinds(f"{'an' if kind.startswith('a') else 'a'} `{kind}`", frozenset({kind}))
    return Field(name, named, described.endswith("!"), described.endswith("*"), described.endswith("~"))


SCHEMA: dict[str, dict[str, Field]] = {
    kind: {field.name: field for field in map(_field, words.split())} for kind, words in _FIELDS.items()
}
