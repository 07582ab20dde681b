"""Exports the scene, and then adds to the copy what glTF loses."""

import json
import struct
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

from . import lights
from .lights import LUMENS_PER_WATT, Json

PUNCTUAL = "KHR_lights_punctual"
# Signature, version and length of the file; length and type of its first chunk.
GLB_HEADER = struct.Struct("<4sIII4s")


def export(scene: bpy.types.Scene, file: Path) -> list[str]:
    """Replaces the file whole, so that a running vrlab never reads half of it. Returns warnings."""
    with tempfile.TemporaryDirectory(prefix=".vrlab", dir=file.parent) as folder:
        draft = Path(folder, "scene.glb")
        with lights.temperatures_off(), mode_kept():
            bpy.ops.export_scene.gltf(
                filepath=str(draft),
                export_format="GLB",
                export_lights=True,
                export_cameras=True,
                export_extras=True,
                export_apply=True,
                use_active_scene=True,
                use_visible=True,
                use_renderable=True,
            )
        root, binary = split_glb(draft.read_bytes())
        add_lights_and_shadows(root)
        warnings = add_look(root["scenes"][0].setdefault("extras", {}), scene)
        draft.write_bytes(join_glb(root, binary))
        draft.replace(file)
    return warnings


@contextmanager
def mode_kept() -> Iterator[None]:
    """The exporter switches to Object Mode."""
    active = bpy.context.object
    mode = active and active.mode
    try:
        yield
    finally:
        if active and active.mode != mode:
            bpy.ops.object.mode_set(mode=mode)


def add_lights_and_shadows(root: Json) -> None:
    """Each object gets a light of its own, since its scale can change the power. Custom properties win."""
    punctual = root.setdefault("extensions", {}).setdefault(PUNCTUAL, {})
    exported, punctual["lights"] = punctual.get("lights", []), []
    for node in root.get("nodes", []):
        owner = bpy.data.objects.get(node.get("name", ""))
        link = node.get("extensions", {}).get(PUNCTUAL)
        light = exported[link["light"]] if link else {}
        if owner and owner.type == "LIGHT":
            light = lights.complete(light, owner)
            light["extras"] = {"shadows": owner.data.use_shadow} | light.get("extras", {})
        elif owner and not owner.visible_shadow:
            node.setdefault("extras", {}).setdefault("shadows", False)
        if light:
            node.setdefault("extensions", {})[PUNCTUAL] = {"light": len(punctual["lights"])}
            punctual["lights"].append(light)
    if punctual["lights"]:
        root["extensionsUsed"] = sorted({PUNCTUAL, *root.get("extensionsUsed", [])})
    else:
        del root["extensions"][PUNCTUAL]


def add_look(extras: Json, scene: bpy.types.Scene) -> list[str]:
    gain = 2**scene.view_settings.exposure
    extras.setdefault("exposure", gain / LUMENS_PER_WATT)
    extras.setdefault("emissive_scale", LUMENS_PER_WATT)
    if scene.world is None:
        return []
    tree = scene.world.node_tree
    radiance = lights.plain_radiance(tree, "BACKGROUND") if tree else list(scene.world.color)
    if radiance is None:
        remedy = "give the scene the custom property `ambient`, or name the image as [sky] in a scene file"
        return [] if "ambient" in extras else [f"The world is not one plain colour, so it is left out; {remedy}"]
    extras.setdefault("ambient", [LUMENS_PER_WATT * value for value in radiance])
    extras.setdefault("background", [min(gain * value, 1.0) for value in radiance])
    return []


def split_glb(glb: bytes) -> tuple[Json, bytes]:
    end = GLB_HEADER.size + GLB_HEADER.unpack_from(glb)[3]
    return json.loads(glb[GLB_HEADER.size : end]), glb[end:]


def join_glb(root: Json, binary: bytes) -> bytes:
    text = json.dumps(root).encode()
    text += b" " * (-len(text) % 4)
    return GLB_HEADER.pack(b"glTF", 2, GLB_HEADER.size + len(text) + len(binary), len(text), b"JSON") + text + binary
