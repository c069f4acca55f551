"""Has kubernetes.core.k8s write a task's objects, all at once or some at a time. It never waits."""

from __future__ import annotations

import base64
import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import yaml  # type: ignore[import-untyped]
from ansible.module_utils.common.yaml import yaml_load_all

MODULE = "kubernetes.core.k8s"
# The names of one option. Of several that are given, Ansible takes the last.
DEFINITION = ("resource_definition", "definition", "inline")
URL = ("http://", "https://", "ftp://")
NOT_INSTALLED = (
    "settled.k8s.k8s has kubernetes.core.k8s do the write, and that collection is not installed. Run "
    "`ansible-galaxy collection install kubernetes.core`, and `pip install kubernetes` on the host that runs the task."
)


class NoWriteError(Exception):
    """The task ends before the module has run."""

    def __init__(self, failure: str | None) -> None:
        """Take why the task fails, or None if it only has nothing to write."""
        super().__init__(failure)
        self.result = {"changed": False, **({"failed": True, "msg": failure} if failure else {})}


def option(arguments: Mapping[str, Any], *names: str) -> Any:
    """Return an option by its name and aliases, as a Python module gets it."""
    return next((arguments[name] for name in reversed(names) if name in arguments), None)


@contextmanager
def setting(target: Any, **values: Any) -> Iterator[None]:
    """Change attributes for a while."""
    before = {name: getattr(target, name) for name in values}
    try:
        for name, value in values.items():
            setattr(target, name, value)
        yield
    finally:
        for name, value in before.items():
            setattr(target, name, value)


class Writer:
    """The write of one task."""

    def __init__(self, action: Any, arguments: dict[str, Any], task_vars: dict[str, Any]) -> None:
        """Find the files and render the templates that the arguments name."""
        self._action, self._task_vars = action, task_vars
        self._local = action._connection.transport == "local"
        self.arguments = self._prepared(arguments)
        self._src = str(self.arguments.get("src") or "")
        if self._local and self._src and is_vaulted(self._src):
            self._src = self.arguments["src"] = action._loader.get_real_file(self._src)

    def _prepared(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Run the action of kubernetes.core up to where it starts the module, and return what it would pass."""
        action, passed = self._action, []
        task = action._task

        def note(module_args: dict[str, Any] | None = None, **_: Any) -> dict[str, Any]:
            passed.append(dict(arguments if module_args is None else module_args))
            return {}

        loaders = action._shared_loader_obj
        if not loaders.module_loader.has_plugin(MODULE):
            raise NoWriteError(NOT_INSTALLED)
        # That action works on these options alone, and Ansible compiles it anew for each task.
        if not any(map(arguments.get, ("template", "src"))) and isinstance(arguments.get("kubeconfig") or {}, dict):
            return dict(arguments)
        with setting(task, action=MODULE, args=arguments):
            theirs = loaders.action_loader.get(
                MODULE,
                task=task,
                connection=action._connection,
                play_context=action._play_context,
                loader=action._loader,
                templar=action._templar,
                shared_loader_obj=loaders,
            )
            theirs._execute_module, theirs.TRANSFERS_FILES = note, False
            result = theirs.run(task_vars=self._task_vars)
        if not passed:
            raise NoWriteError(result["msg"] if result.get("failed") else None)
        return passed[0]

    def write(self, objects: list[dict[str, Any]] | None = None) -> dict[str, Any]:
        """Write the given objects, or else all, and return the module's result."""
        if objects is None:
            return self._run(MODULE, self.arguments)
        others = {name: value for name, value in self.arguments.items() if name not in (*DEFINITION, "src")}
        with self._hiding_src():
            result = self._run(MODULE, {**others, "definition": objects})
        result.pop("invocation", None)
        return result

    def rehearse(self) -> dict[str, Any]:
        """Return the result of a dry run, which goes on past an object that fails."""
        with setting(self._action._task, check_mode=True), setting(self._action._play_context, check_mode=True):
            return self._run(MODULE, {**self.arguments, "continue_on_error": True})

    def _run(self, module: str, arguments: dict[str, Any]) -> dict[str, Any]:
        return dict(self._action._execute_module(module_name=module, module_args=dict(arguments), task_vars=self._task_vars))

    @contextmanager
    def _hiding_src(self) -> Iterator[None]:
        """Keep a file's content out of the host's log and of -vvv, where kubernetes.core has only its name."""
        hidden = {"no_log": True} if self._src else {}
        with setting(self._action._task, **hidden), setting(self._action._connection._play_context, **hidden):
            yield

    def at_hand(self) -> bool:
        """Report whether the objects can be had without running a module."""
        return not self._src or (self._local and not self._src.startswith(URL))

    @cached_property
    def objects(self) -> list[dict[str, Any]]:
        """Return the objects in the order of the write. There are none for an input that the module will refuse."""
        definition = option(self.arguments, *DEFINITION)
        if definition and (self._src or self.arguments.get("template")):
            return []
        try:
            given = self._read_src() if self._src else definition
            documents = documents_in(given) if given or self._src else [{}]
            return [self.completed(item) for document in documents for item in items_of(self.completed(document))]
        except (yaml.YAMLError, AttributeError, TypeError, ValueError):
            return []

    def completed(self, definition: Mapping[str, Any]) -> dict[str, Any]:
        """Return an object with what the task's options say of it, where it does not say so itself."""
        given = self.arguments
        names = {"name": given.get("name"), "namespace": given.get("namespace")}
        metadata = {**{key: value for key, value in names.items() if value}, **definition.get("metadata", {})}
        version = option(given, "api_version", "api", "version") or "v1"
        return {"kind": given.get("kind"), "apiVersion": version, **definition, "metadata": metadata}

    def _read_src(self) -> str:
        if self.at_hand():
            with suppress(OSError), open(self._src, encoding="utf-8") as file:
                return file.read()
        with self._hiding_src():
            if self._src.startswith(URL):
                fetched = self._run("ansible.builtin.uri", {"url": self._src, "return_content": True})
                return "" if fetched.get("failed") else str(fetched["content"])
            return base64.b64decode(self._run("ansible.builtin.slurp", {"src": self._src}).get("content", "")).decode()


def is_vaulted(path: str) -> bool:
    """Report whether ansible-vault has encrypted the file."""
    with suppress(OSError), open(path, "rb") as file:
        return file.read(len(b"$ANSIBLE_VAULT;")) == b"$ANSIBLE_VAULT;"
    return False


def documents_in(definition: Any) -> list[Any]:
    """Return the documents of an object, of YAML text, or of a list of either."""
    entries = definition if isinstance(definition, list) else [definition]
    # The parser in C takes a stream, and none of Ansible's subclasses of str.
    parsed = ([entry] if isinstance(entry, Mapping) or not entry else yaml_load_all(io.StringIO(str(entry))) for entry in entries)
    return [document for documents in parsed for document in documents if document]


def items_of(document: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the items of a list such as DeploymentList, or else the document itself."""
    kind = document["kind"] or ""
    if not kind.endswith("List"):
        return [document]
    return [{"kind": kind.removesuffix("List"), "apiVersion": document["apiVersion"], **item} for item in document.get("items", [])]
