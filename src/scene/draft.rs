//! A scene as its file gives it, and the choices that turn it into one that can be shown.

use anyhow::Result;
use glam::{Affine3A, Vec3, Vec3A};

use super::{Aabb, Light, LightKind, Look, Scene, Shadow, Sky, aim, exposure, start};

/// The range of a light that has none, until the exposure is known.
pub const NO_RANGE_M: f32 = f32::INFINITY;
/// One fault repeated over thousands of nodes would bury everything else.
const MAX_WARNINGS: usize = 50;
/// There a 32-bit position is good to a millimetre.
const FARTHEST_M: f32 = 10_000.0;

/// `None` is what the file leaves open.
#[derive(Clone, Default)]
pub struct Draft {
    pub scene: Scene,
    pub exposure: Option<f32>,
    pub ambient: Option<Vec3>,
    pub background: Option<Vec3>,
    /// Warnings that apply only if the finished scene has no light of its own.
    pub unlit_warnings: Vec<String>,
}

impl Draft {
    pub fn finish(mut self) -> Result<Scene> {
        self.scene.check_limits()?;
        self.scene.has_open_exposure = self.exposure.is_none();
        if self.scene.lights.is_empty() && self.ambient.is_none() && self.scene.sky.is_none() {
            self.add_daylight();
        }
        let Self { mut scene, exposure, ambient, background, .. } = self;
        let bounds = scene.bounds();
        scene.warnings.extend(size_warning(bounds));
        if scene.head.is_none() {
            start::choose(&mut scene, bounds);
        }
        let [ambient, background] = [ambient, background].map(Option::unwrap_or_default);
        scene.look = Look { exposure: exposure.unwrap_or(1.0), ambient, background };
        if exposure.is_none() {
            exposure::meter(&mut scene);
        }
        exposure::limit_ranges(&mut scene);

        if let Some(surplus @ 1..) = scene.warnings.len().checked_sub(MAX_WARNINGS) {
            scene.warnings.truncate(MAX_WARNINGS);
            scene.warnings.push(format!("and {surplus} more warnings"));
        }
        Ok(scene)
    }

    /// A sun and a sky that show white as nearly white, and emission of 1 as full brightness.
    fn add_daylight(&mut self) {
        let exposure = *self.exposure.get_or_insert(1.0);
        let node = self.scene.add_node(None, Affine3A::from_quat(aim(Vec3::new(-0.4, -0.75, -0.55))));
        let intensity = Vec3::new(2.1, 2.0, 1.85) / exposure;
        let shadow = Some(Shadow::default());
        self.scene.lights.push(Light { name: "default sun".into(), node, kind: LightKind::Sun, intensity, shadow });
        self.scene.has_default_sun = true;
        self.scene.sky = Some(Sky { visible: self.background.is_none(), ..Sky::daylight(1.0 / exposure) });
        self.scene.notes.push("the scene has no lights, `ambient` or sky, so a default sun and sky light it".into());
        self.scene.warnings.append(&mut self.unlit_warnings);
    }
}

fn size_warning(bounds: Aabb) -> Option<String> {
    if bounds.is_empty() {
        return Some("the scene has nothing to draw; check that the export included the objects".into());
    }
    let size_m = Vec3::from(bounds.max - bounds.min);
    if bounds.distance_squared(Vec3A::ZERO) > FARTHEST_M * FARTHEST_M {
        let back = Vec3::ZERO - Vec3::from(bounds.centre()).round();
        return Some(format!(
            "the scene is so far from the origin that shadows and edges will flicker; export it nearer, \
             or place it from a scene file with `position = {back}`"
        ));
    }
    let remedy = match size_m.max_element() {
        ..0.02 => "to see it, place it from a scene file with a `scale` such as 100",
        longest_m if longest_m > 5000.0 || size_m.y > 150.0 => {
            "if it is in millimetres, place it from a scene file with `scale = 0.001` (0.01 for centimetres)"
        }
        _ => return None,
    };
    Some(format!("the scene measures {size_m:.3} m; {remedy}"))
}
