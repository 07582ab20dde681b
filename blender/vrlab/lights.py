"""Blender's lights in glTF's terms."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

Json = dict[str, Any]

LUMENS_PER_WATT = 683.0
# Where the cone's fade begins, from its rim (0) to its axis (1), in cosines. With this value a half sphere has both
# the power of a matte panel and its intensity straight ahead.
AREA_FADE = 0.75


def complete(exported: Json, owner: bpy.types.Object) -> Json:
    """The exporter leaves out area lights, and drops the colour or the power of a light that has nodes."""
    light = owner.data
    color, watts = emission(owner)
    if light.type == "AREA":
        exported = area_as_spot(light)
        solid_angle = math.pi * (1 - math.cos(exported["spot"]["outerConeAngle"]))
    else:
        solid_angle = 1 if light.type == "SUN" else 4 * math.pi
    return exported | {"color": color, "intensity": LUMENS_PER_WATT * watts / solid_angle}


def area_as_spot(light: bpy.types.AreaLight) -> Json:
    outer_rad = max(light.spread / 2, math.radians(1))
    inner_rad = math.acos(math.cos(outer_rad) + AREA_FADE * (1 - math.cos(outer_rad)))
    spot = {
        "type": "spot",
        "spot": {"innerConeAngle": inner_rad, "outerConeAngle": outer_rad},
        "extras": {key: value for key, value in light.items() if isinstance(value, int | float)},
    }
    return spot | ({"range": light.cutoff_distance} if light.use_custom_distance else {})


def emission(owner: bpy.types.Object) -> tuple[list[float], float]:
    """Colour and power. Exposure, Normalize and Temperature came with Blender 4.5."""
    light = owner.data
    tints, watts = [light.color], light.energy * 2 ** getattr(light, "exposure", 0)
    if not getattr(light, "normalize", True):
        watts *= light.area(matrix_world=owner.matrix_world)
    if getattr(light, "use_temperature", False):
        tints.append(light.temperature_color)
    if radiance := plain_radiance(light.node_tree, "EMISSION"):
        tints.append(radiance)
    color = [math.prod(tint[channel] for tint in tints) for channel in range(3)]
    # glTF's colours end at 1.
    peak = max(*color, 1.0)
    return [value / peak for value in color], watts * peak


def plain_radiance(tree: bpy.types.NodeTree | None, shader: str) -> list[float] | None:
    """Colour times strength, if the tree ends in a node of this type with nothing plugged into it."""
    output = tree and tree.get_output_node("CYCLES")
    node = next((link.from_node for link in output.inputs["Surface"].links), None) if output else None
    if node is None or node.type != shader or any(socket.is_linked for socket in node.inputs):
        return None
    return [value * node.inputs["Strength"].default_value for value in node.inputs["Color"].default_value[:3]]


@contextmanager
def temperatures_off() -> Iterator[None]:
    """Blender 5.0's exporter aborts at a light that has a temperature."""
    lights = [light for light in bpy.data.lights if getattr(light, "use_temperature", False)]
    try:
        for light in lights:
            light.use_temperature = False
        yield
    finally:
        for light in lights:
            light.use_temperature = True
