"""Installs the add-on into a private Blender, and presses its button. `scripts/blender` runs this."""

import json
import math
import re
import shutil
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from stage import Pixels, add_box, add_light, cycles_picture, read_picture, start_scene, vrlab

MODULE = "bl_ext.user_default.vrlab"


def setUpModule() -> None:
    with tempfile.TemporaryDirectory() as folder:
        archive = shutil.make_archive(f"{folder}/vrlab", "zip", Path(__file__).with_name("vrlab"))
        bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)


def settings_of(block: bpy.types.ID) -> dict[str, str]:
    plain = (setting.identifier for setting in block.bl_rna.properties if not setting.is_readonly)
    # Addresses in memory are no part of the file.
    return {name: re.sub(r"0x\w+", "", str(getattr(block, name))) for name in plain} | {"custom": str(dict(block))}


class ViewInVr(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" é")))
        self.copy = self.folder / "room.vrlab.glb"
        start_scene(eye=(0, -2.5, 2), target=(0, 0, 0))
        add_box((0, 0, -0.05), (6, 6, 0.1))
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "room.blend"))
        self.use_program('echo "$1" >> "$0.starts"; exec sleep 600')
        self.addCleanup(sys.modules[MODULE].viewer.stop)

    def use_program(self, script: str) -> None:
        program = self.folder / "viewer"
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        bpy.context.preferences.addons[MODULE].preferences.program = str(program)

    def press(self) -> None:
        self.assertEqual(bpy.ops.vrlab.view(), {"FINISHED"})

    def report(self) -> Any:
        self.press()
        return json.loads(vrlab("check", self.copy, "--json"))

    def both_pictures(self) -> tuple[Pixels, Pixels]:
        """vrlab's and Cycles', in blocks of 8×8 pixels."""
        self.assertEqual(self.report()["warnings"], [])
        file = self.folder / "picture.exr"
        vrlab("render", self.copy, "--path-traced", "--mono", "--size", "64x48", "-o", file)
        pictures = read_picture(file), cycles_picture(self.folder / "cycles.exr", (64, 48), 64)
        own, cycles = (picture.reshape(6, 8, 8, 8, 3).mean((1, 3)) for picture in pictures)
        return own, cycles

    def assert_looks_as_in_cycles(self, share: float = 0.06) -> None:
        own, cycles = self.both_pictures()
        self.assertGreater(cycles.max(), 0.05)
        np.testing.assert_allclose(own, cycles, rtol=share, atol=share * cycles.mean())

    def test_world_exposure_and_emission(self) -> None:
        scene = bpy.context.scene
        scene.view_settings.exposure = 1.5
        background = scene.world.node_tree.nodes["Background"].inputs
        background["Color"].default_value, background["Strength"].default_value = (0.2, 0.4, 0.6, 1), 0.5
        inputs = add_box((0, 0, 0.5), (1, 1, 1)).active_material.node_tree.nodes["Principled BSDF"].inputs
        inputs["Emission Color"].default_value, inputs["Emission Strength"].default_value = (1, 0.5, 0.1, 1), 0.4
        self.assert_looks_as_in_cycles()

    def test_temperature_exposure_and_nodes_of_lights(self) -> None:
        add_light("POINT", (-1, 0, 2), energy=30, exposure=1, use_temperature=True, temperature=3000)
        sun = add_light("SUN", (1, 0, 2), energy=2, color=(0.2, 1, 1)).data
        sun.use_nodes = True
        sun.node_tree.nodes["Emission"].inputs["Strength"].default_value = 0.25
        self.assert_looks_as_in_cycles()

    def test_shadow_switches(self) -> None:
        add_box((1, 0, 0.8), (1, 1, 0.1)).visible_shadow = False
        add_box((-1, 0, 0.8), (1, 1, 0.1))
        add_light("SUN", (0, 1, 2), energy=2, color=(1, 0, 0), use_shadow=False)
        add_light("SUN", (0, 1, 2), energy=2, color=(0, 1, 0))
        self.assert_looks_as_in_cycles(share=0.1)

    def test_an_area_light_keeps_its_power_and_direction(self) -> None:
        light = add_light("AREA", (0.3, 0, 1.5), target=(0.6, 0, 0), energy=40, size=0.1).data
        self.assert_looks_as_in_cycles(share=0.25)
        for spread_deg in [180, 90, 30]:
            light.spread = math.radians(spread_deg)
            self.press()
            root, _ = sys.modules[MODULE + ".export"].split_glb(self.copy.read_bytes())
            (spot,) = root["extensions"]["KHR_lights_punctual"]["lights"]
            inner, outer = (math.cos(spot["spot"][key]) for key in ["innerConeAngle", "outerConeAngle"])
            fade = np.clip((np.linspace(-1, 1, 100_001) - outer) / (inner - outer), 0, 1) ** 2
            self.assertAlmostEqual(4 * math.pi * fade.mean() * spot["intensity"] / 683, 40, delta=0.1)

    def test_modifiers_and_properties_count_and_hidden_objects_do_not(self) -> None:
        add_box((0, 0, 1), (1, 1, 1)).modifiers.new("Row", "ARRAY").count = 3
        add_box((0, 0, 2), (1, 1, 1)).hide_set(True)
        add_box((0, 0, 3), (1, 1, 1)).hide_render = True
        add_light("AREA", (0, 0, 4)).hide_render = True
        add_light("AREA", (0, 0, 5)).data["shadows"] = False
        bpy.context.scene["exposure"] = 0.25
        report = self.report()
        self.assertEqual([report[key] for key in ["triangles", "lights", "shadowed_lights"]], [4 * 12, 1, 0])
        self.assertEqual(report["exposure"], 0.25)

    def test_instances_of_an_excluded_collection_count(self) -> None:
        scene, lamp = bpy.context.scene, bpy.data.collections.new("Lamp")
        scene.collection.children.link(lamp)
        for part in [add_box((0, 0, 1), (1, 1, 1)), add_light("AREA", (0, 0, 3))]:
            scene.collection.objects.unlink(part)
            lamp.objects.link(part)
        bpy.context.view_layer.layer_collection.children["Lamp"].exclude = True
        for x in [-2, 2]:
            bpy.ops.object.collection_instance_add(collection="Lamp", location=(x, 0, 0))
        report = self.report()
        self.assertEqual([report["triangles"], report["lights"]], [3 * 12, 2])

    def test_the_blend_stays_as_it_was(self) -> None:
        add_light("AREA", (0, 0, 2), use_temperature=True, use_shadow=False)
        add_light("SPOT", (0, 0, 2), use_temperature=True)
        add_box((0, 0, 1), (1, 1, 1)).visible_shadow = False
        bpy.context.scene.frame_set(7)
        bpy.ops.object.mode_set(mode="EDIT")
        blend = self.folder / "room.blend"

        def state() -> set[object]:
            settings = {
                (repr(block), *setting) for block in bpy.data.user_map() for setting in settings_of(block).items()
            }
            return settings | {bpy.context.mode, hash(blend.read_bytes())}

        before = state()
        self.press()
        self.assertEqual(state(), before)
        self.assertEqual(
            sorted(file.name for file in self.folder.iterdir()),
            ["room.blend", self.copy.name, "viewer", "viewer.starts"],
        )

    def test_a_running_viewer_is_kept_and_one_that_ended_is_replaced(self) -> None:
        self.assertEqual(self.report()["triangles"], 12)
        add_box((0, 0, 1), (1, 1, 1))
        self.assertEqual(self.report()["triangles"], 24)
        sys.modules[MODULE].viewer.stop()
        self.press()
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "hall.blend"))
        self.press()
        starts = (self.folder / "viewer.starts").read_text().splitlines()
        self.assertEqual(starts, [str(self.copy), str(self.copy), str(self.folder / "hall.vrlab.glb")])

    def test_failures_name_their_cause(self) -> None:
        self.use_program("echo 'config.toml:3: no such key' >&2; exit 1")
        self.assertRaisesRegex(RuntimeError, "config.toml:3", bpy.ops.vrlab.view)
        (self.folder / "viewer").unlink()
        self.assertRaisesRegex(RuntimeError, "viewer cannot be started.*Preferences", bpy.ops.vrlab.view)
        self.copy.unlink()
        self.copy.mkdir()
        self.assertRaisesRegex(RuntimeError, "room.vrlab.glb cannot be written", bpy.ops.vrlab.view)
