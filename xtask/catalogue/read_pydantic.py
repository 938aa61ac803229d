"""Prints the pydantic models under a folder as JSON, in the form of xtask/src/catalogue/model.rs. They are not run."""

import ast
import json
import sys
from pathlib import Path

PLAIN = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "Any": {}, "ObjectMeta": {}}
PLAIN |= dict.fromkeys(["AwareDatetime", "datetime", "date", "AnyUrl", "UUID", "Base64Str", "bytes"], "string")
LIMITS = {"ge": "min", "le": "max", "min_length": "minSize", "max_length": "maxSize"}


def parameters(node):
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def settings(annotation):
    """The arguments of `Field` in `Annotated[T, Field(...)]`."""
    is_annotated = isinstance(annotation, ast.Subscript) and ast.unparse(annotation.value) == "Annotated"
    calls = [it for it in parameters(annotation) if isinstance(it, ast.Call)] if is_annotated else []
    return {argument.arg: argument.value for call in calls for argument in call.keywords}


def forms(node):
    """The types that an annotation allows, without None."""
    match node:
        case ast.Constant(value=None):
            return []
        case ast.Constant(value=str(quoted)):
            return forms(ast.parse(quoted, mode="eval").body)
        case ast.BinOp():
            return forms(node.left) + forms(node.right)
        case ast.Name(id=name):
            return [PLAIN.get(name, name)]
        case ast.Attribute():
            return [{}]
    inner = parameters(node)
    match ast.unparse(node.value).lower():
        case "optional" | "union":
            return [form for it in inner for form in forms(it)]
        case "list":
            return [{"types": ["array"], "items": forms(inner[0])}]
        case "dict":
            return [{"types": ["object"], "values": forms(inner[1])}]
        case "literal":
            values = [ast.literal_eval(it) for it in inner]
            as_form = lambda it: {"types": ["string"], "choices": [it]} if type(it) is str else PLAIN[type(it).__name__]
            return [as_form(value) for value in values if value is not None]
        case "annotated":
            limits = {LIMITS[key]: ast.literal_eval(value) for key, value in settings(node).items() if key in LIMITS}
            return [limited(form, limits) for form in forms(inner[0])]
    raise ValueError(f"cannot read the type {ast.unparse(node)}")


def limited(form, limits):
    if form in ("string", "integer", "number"):
        form = {"types": [form]}
    return form | limits if isinstance(form, dict) else form


def shape(model):
    fields, required, is_open = {}, [], False
    for line in model.body:
        if isinstance(line, ast.Assign):
            is_open |= "extra='allow'" in ast.unparse(line)
        elif isinstance(line, ast.AnnAssign) and not line.target.id.startswith("__"):
            field = settings(line.annotation)
            name = ast.literal_eval(field["alias"]) if "alias" in field else line.target.id
            fields[name] = forms(line.annotation)
            if line.value is None and not field.keys() & {"default", "default_factory"}:
                required.append(name)
    if ast.unparse(model.bases[0]).startswith("RootModel"):
        return fields["root"]
    return {"types": ["object"], "fields": fields, "required": required, "open": is_open}


def read(path):
    types, kinds = {}, []
    for item in ast.parse(path.read_text(encoding="utf-8")).body:
        match item:
            case ast.ClassDef(name=name, bases=[base]):
                own = types[name] = shape(item)
                if ast.unparse(base) == "Resource":
                    kinds += [found | {"root": name} for found in [header(own["fields"])] if len(found) == 2]
                elif not ast.unparse(base).startswith(("BaseModel", "RootModel", "Resource")):
                    types[name] = inherit(types[ast.unparse(base)], own)
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call(args=[_, aliased])):
                types[name] = forms(aliased)
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Name() as aliased):
                types[name] = forms(aliased)
    return {"types": types, "kinds": kinds}


def header(fields):
    """Some structs inside a kind are marked as resources too, and have no fixed header."""
    literals = {key: form for key in ("apiVersion", "kind") for form in fields.get(key, []) if "choices" in form}
    return {key: form["choices"][0] for key, form in literals.items()}


def inherit(base, own):
    if not own["fields"]:
        return base
    return own | {"fields": base["fields"] | own["fields"], "required": base["required"] + own["required"]}


json.dump([read(path) for path in sorted(Path(sys.argv[1]).rglob("v*.py"))], sys.stdout)
