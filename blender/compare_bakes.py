"""usage: compare_bakes.py FOLDER [SPONZA.gltf]

Makes the pictures and times of docs/baking.md, for a Cornell box or for Sponza. `examples/flip.rs` compares each PNG in
the folder with cycles.png. The variable VRLAB names the program.
"""

import json
import re
import sys
import time
from pathlib import Path

import bpy
import numpy as np

from stage import Pixels, add_box, add_light, cycles_picture, pixels_of, start_scene, vrlab
from vrlab.export import export
from vrlab.lights import LUMENS_PER_WATT

SIZE_PX = (480, 360)
REFERENCE_SAMPLES = 128
# As many as vrlab's default quality takes.
LIGHTMAP_SAMPLES = 64


def build_cornell_box() -> None:
    start_scene(eye=(0, -1.45, 1.5), target=(0, 0, 1.5))
    for position, size in [((0, 0, -0.1), (3.4, 3.4, 0.2)), ((0, 0, 3.1), (3.4, 3.4, 0.2))]:
        add_box(position, size)
    for y in [-1.6, 1.6]:
        add_box((0, y, 1.5), (3.4, 0.2, 3))
    add_box((-1.6, 0, 1.5), (0.2, 3, 3), color=(0.63, 0.06, 0.05))
    add_box((1.6, 0, 1.5), (0.2, 3, 3), color=(0.14, 0.45, 0.09))
    add_box((-0.5, 0.7, 0.9), (0.9, 0.9, 1.8), turn_deg=18)
    add_box((0.6, 0.2, 0.45), (0.9, 0.9, 0.9), turn_deg=-17)
    add_light("POINT", (0, -0.2, 2.4), energy=30, shadow_soft_size=0)


def build_sponza(file: str) -> None:
    start_scene(eye=(-7, -0.5, 1.6), target=(0, 0.3, 2.6), world=(0.6, 0.8, 1.2))
    bpy.ops.import_scene.gltf(filepath=file)
    add_light("SUN", (2, 1.6, 10), energy=12, angle=0, color=(1, 0.93, 0.8))


def image_of(rgb: Pixels, *, float_buffer: bool) -> bpy.types.Image:
    image = bpy.data.images.new("Image", rgb.shape[1], rgb.shape[0], float_buffer=float_buffer)
    image.pixels = np.dstack([rgb, np.ones(rgb.shape[:2])]).ravel()
    return image


def save_srgb(linear: Pixels, file: Path) -> None:
    linear = np.clip(linear, 0, 1)
    encoded = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    image_of(encoded, float_buffer=False).save(filepath=str(file))


def draw(scene_file: Path, picture: str) -> None:
    size, plain = "x".join(map(str, SIZE_PX)), ["--set", "image.tonemap=none", "--set", "textures.compress=false"]
    vrlab("render", scene_file, "--mono", "--size", size, *plain, "-o", scene_file.with_name(picture))


def denoised(light: Pixels, file: Path) -> Pixels:
    """Cycles does not denoise a bake of one pass, so its denoiser is run from the compositor."""
    side_px, start_s = len(light), time.monotonic()
    tree = bpy.context.scene.compositing_node_group = bpy.data.node_groups.new("Denoise", "CompositorNodeTree")
    tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    kinds = ["CompositorNodeImage", "CompositorNodeDenoise", "NodeGroupOutput"]
    source, denoiser, output = (tree.nodes.new(kind) for kind in kinds)
    source.image = image_of(light, float_buffer=True)
    tree.links.new(source.outputs[0], denoiser.inputs[0])
    tree.links.new(denoiser.outputs[0], output.inputs[0])
    light = cycles_picture(file, (side_px, side_px), samples=1)
    print(f"Cycles: denoising {time.monotonic() - start_s:.0f} s")
    return light


def bake_in_cycles(folder: Path, side_px: int) -> Path:
    """Returns a scene file that shows Cycles' lightmap in vrlab, so that only the lightmaps differ."""
    meshes = [placed for placed in bpy.data.objects if placed.type == "MESH"]
    for placed in bpy.data.objects:
        placed.select_set(placed in meshes)
    bpy.context.view_layer.objects.active = meshes[0]
    bpy.ops.object.join()
    mesh, start_s = meshes[0].data, time.monotonic()
    mesh.uv_layers.active = mesh.uv_layers.new(name="Lightmap")
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.remove_doubles(use_sharp_edge_from_normals=True)
    bpy.ops.uv.smart_project(margin_method="ADD", island_margin=0.5 / side_px)
    bpy.ops.object.mode_set(mode="OBJECT")
    print(f"Cycles: unwrapping {time.monotonic() - start_s:.0f} s")

    image = bpy.data.images.new("Lightmap", side_px, side_px, float_buffer=True)
    for material in mesh.materials:
        nodes = material.node_tree.nodes
        nodes.active = nodes.new("ShaderNodeTexImage")
        nodes.active.image = image
    bpy.context.scene.cycles.samples = LIGHTMAP_SAMPLES

    def bake(part: str) -> Pixels:
        start_s = time.monotonic()
        bpy.ops.object.bake(type="DIFFUSE", pass_filter={part}, margin=2, margin_type="EXTEND")
        print(f"Cycles: {part.lower()} pass {time.monotonic() - start_s:.0f} s")
        return pixels_of(image)

    export(bpy.context.scene, folder / "unwrapped.glb")
    light = bake("INDIRECT")
    # To Cycles the sky's light is direct, while vrlab keeps it in the lightmap.
    for placed in bpy.data.objects:
        placed.hide_render = placed.type == "LIGHT"
    light = denoised(light + bake("DIRECT"), folder / "lightmap.exr")
    peak = float(np.percentile(light, 99.9))
    save_srgb(light / peak, folder / "lightmap.png")
    names = ", ".join(f"{json.dumps(material.name)} = 'baked'" for material in mesh.materials)
    scene_file = folder / "cycles_lightmap.toml"
    scene_file.write_text(
        f"version = 1\nmodels = [{{ file = 'unwrapped.glb', materials = {{ {names} }} }}]\n"
        f"materials.baked = {{ lightmap = 'lightmap.png', lightmap_intensity = {peak * LUMENS_PER_WATT} }}\n"
    )
    return scene_file


def main(folder_name: str, sponza: str | None = None) -> None:
    folder = Path(folder_name).resolve()
    folder.mkdir()
    build_sponza(sponza) if sponza else build_cornell_box()
    scene_file = folder / "scene.glb"
    export(bpy.context.scene, scene_file)
    draw(scene_file, "unbaked.png")
    print(report := vrlab("bake", scene_file))
    draw(scene_file, "baked.png")
    save_srgb(cycles_picture(folder / "cycles.exr", SIZE_PX, REFERENCE_SAMPLES, denoise=True), folder / "cycles.png")

    width, height = map(int, re.findall(r"(\d+)×(\d+)", report)[0])
    scene_file = bake_in_cycles(folder, round((width * height) ** 0.5))
    # For its reflections: a supplied lightmap is kept.
    vrlab("bake", scene_file, "--quality", "draft")
    draw(scene_file, "cycles_lightmap.png")


if __name__ == "__main__":
    main(*sys.argv[1:])
