"""Gives a task the module_defaults of another module, for which it stands in."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ansible.executor import module_common
from ansible.parsing.mod_args import ModuleArgsParser


def in_force(task: Any) -> dict[str, Any]:
    """Return the task's module_defaults, untemplated. An inner entry replaces an outer one of its name."""
    return {name: entry for level in task.module_defaults or [] for name, entry in level.items()}


def is_omitted(value: Any) -> bool:
    """Report whether value is what omit gives before ansible-core 2.19."""
    return isinstance(value, str) and value.startswith("__omit_place_holder__")


def with_defaults_of(other: str, own: str, task: Any, templar: Any) -> dict[str, Any]:
    """Return the arguments that the task would have as one of the module other, with the defaults of own above those of other.

    Ansible has already merged in the defaults of the groups that own is in. They must give way to those of other.
    """
    entries = in_force(task)
    if not entries:
        return dict(task.args)
    groups = task.get_play()._action_groups
    strong = dict(task.args)
    shared = {name for group in groups.get(own, []) for name in names_in(entries.get(f"group/{group}"), templar)}
    if shared:
        stated = stated_values(task, entries.get(own), shared, templar)
        strong = {name: value for name, value in strong.items() if name not in shared or name in stated}
    if hasattr(module_common, "_apply_action_arg_defaults"):
        return dict(module_common._apply_action_arg_defaults(other, task, strong, templar))
    # Before ansible-core 2.19, an argument that is given as omit hides its default.
    omitted = {name for layer in layers(task, entries.get(own), templar) for name in layer if name not in task.args}
    merged = module_common.get_action_args_with_defaults(other, strong, task.module_defaults, templar, groups)
    return {name: without_omitted(value) for name, value in merged.items() if name not in omitted and not is_omitted(value)}


def names_in(entry: Any, templar: Any) -> Mapping[str, Any]:
    """Return arguments that may be one template as a dict."""
    return (templar.template(entry) if isinstance(entry, str) else entry) or {}


def layers(task: Any, own_defaults: Any, templar: Any) -> list[Mapping[str, Any]]:
    """Return the module's own defaults and the task's own arguments. Only the task's source still has those apart."""
    written = dict(ModuleArgsParser(task_ds=task._ds).parse(skip_action_validation=True)[1])
    templates = [written.pop(name, None) for name in ("_variable_params", "_raw_params")]
    return [names_in(layer, templar) for layer in (own_defaults, *templates, written)]


def stated_values(task: Any, own_defaults: Any, names: set[str], templar: Any) -> set[str]:
    """Return those of the names that the task or its module's own defaults give a value, other than omit."""
    return {
        name
        for layer in layers(task, own_defaults, templar)
        for name in templar.template({name: value for name, value in layer.items() if name in names})
    }


def without_omitted(value: Any) -> Any:
    """Drop the keys that are given as omit, at any depth."""
    if isinstance(value, Mapping):
        return {key: without_omitted(item) for key, item in value.items() if not is_omitted(item)}
    return [without_omitted(item) for item in value] if isinstance(value, list) else value
