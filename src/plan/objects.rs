//! Where the objects are. Static ones sit in a tree; an object that has ever moved is a mover from then on.

use std::ops::ControlFlow;

use glam::{Affine3A, Mat4, Vec3A};

use super::{MeshDetail, Plan, bvh::Bvh, deform::Deformer};
use crate::{
    scene::{Aabb, AlphaMode, Pose, Scene},
    shader_data,
};

pub struct Placed {
    pub world_from_object: Option<Affine3A>,
    /// Empty while it is absent.
    pub bounds: Aabb,
    pub mesh: usize,
    pub alpha: AlphaMode,
    pub double_sided: bool,
    /// The most that it stretches its mesh.
    pub scale: f32,
    pub mirrored: bool,
    pub receives_shadows: bool,
    /// Zero if it casts no shadow.
    pub caster_layers: u32,
    /// The value of `Objects::clock` when it last moved or changed its shape.
    pub moved_at: u64,
    is_mover: bool,
}

impl Placed {
    fn place(&mut self, world_from_object: Option<Affine3A>, mesh: &MeshDetail) {
        self.world_from_object = world_from_object;
        self.bounds = Aabb::EMPTY;
        if let Some(transform) = world_from_object {
            let axes = [transform.x_axis, transform.y_axis, transform.z_axis];
            self.bounds = mesh.bounds.transformed(&transform);
            self.scale = axes.map(Vec3A::length).into_iter().fold(0.0, f32::max);
            self.mirrored = transform.matrix3.determinant() < 0.0;
        }
    }

    pub fn for_shaders(&self) -> shader_data::Object {
        rows(self.world_from_object.unwrap_or_default())
    }
}

pub fn rows(transform: Affine3A) -> shader_data::Object {
    let matrix = Mat4::from(transform);
    shader_data::Object { world_from_object_rows: [0, 1, 2].map(|row| matrix.row(row)) }
}

pub struct Objects {
    pub meshes: Vec<MeshDetail>,
    /// Advances in each frame in which something moves.
    pub clock: u64,
    /// Where objects stood that stopped being static in this frame.
    pub vacated: Vec<Aabb>,
    placed: Vec<Placed>,
    deformer: Deformer,
    statics: Bvh,
    movers: Vec<usize>,
    /// Those of them that are there. Every light walks this list.
    present_movers: Vec<usize>,
    mover_bounds: Aabb,
}

impl Objects {
    pub fn new(scene: &Scene, rest: &Pose, meshes: Vec<MeshDetail>) -> Self {
        let placed = scene.objects.iter().zip(rest.objects()).map(|(object, &transform)| {
            let mesh = &scene.meshes[object.mesh];
            let material = &scene.materials[mesh.material];
            let mut placed = Placed {
                world_from_object: None,
                bounds: Aabb::EMPTY,
                mesh: object.mesh,
                alpha: material.alpha,
                double_sided: material.double_sided,
                scale: 1.0,
                mirrored: false,
                receives_shadows: object.receives_shadows,
                caster_layers: scene.caster_layers(object),
                moved_at: 0,
                is_mover: false,
            };
            placed.place(transform, &meshes[object.mesh]);
            placed
        });
        let placed: Vec<_> = placed.collect();
        let present = placed.iter().enumerate().filter(|(_, object)| !object.bounds.is_empty());
        let statics = Bvh::new(present.map(|(index, object)| (object.bounds, index)).collect());
        let (deformer, mover_bounds) = (Deformer::new(scene, rest), Aabb::EMPTY);
        let (vacated, movers, present_movers) = Default::default();
        Self { meshes, clock: 0, vacated, placed, deformer, statics, movers, present_movers, mover_bounds }
    }

    pub fn update(&mut self, pose: &Pose, plan: &mut Plan) {
        self.deformer.update(pose, &mut self.meshes, &mut plan.deformed);
        plan.stats.deformed_meshes = plan.deformed.jobs.len();
        self.vacated.clear();
        for &index in pose.movers() {
            let object = &mut self.placed[index];
            if !std::mem::replace(&mut object.is_mover, true) {
                self.movers.push(index);
                self.vacated.extend(Some(object.bounds).filter(|bounds| !bounds.is_empty()));
            }
        }
        self.mover_bounds = Aabb::EMPTY;
        self.present_movers.clear();
        for &index in &self.movers {
            let (object, transform) = (&mut self.placed[index], pose.objects()[index]);
            if object.world_from_object != transform || plan.deformed.contains(object.mesh) {
                object.place(transform, &self.meshes[object.mesh]);
                object.moved_at = self.clock + 1;
                plan.moved.push(index);
                plan.moved_to.push(object.for_shaders());
            }
            self.mover_bounds = self.mover_bounds.union(object.bounds);
            self.present_movers.extend(transform.map(|_| index));
        }
        self.clock += u64::from(!plan.moved.is_empty());
    }

    pub fn all(&self) -> &[Placed] {
        &self.placed
    }

    /// No surface is farther from `point` than this.
    pub fn farthest_m(&self, point: Vec3A) -> f32 {
        let bounds = self.statics.bounds().union(self.mover_bounds);
        if bounds.is_empty() { 0.0 } else { (bounds.max - point).abs().max((bounds.min - point).abs()).length() }
    }

    /// Those that are present.
    pub fn movers(&self) -> impl Iterator<Item = (usize, &Placed)> {
        self.present_movers.iter().map(|&index| (index, &self.placed[index]))
    }

    pub fn for_each_static(&self, test: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(usize, &Placed)) {
        let _ = self.statics.visit(test, |index| {
            if !self.placed[index].is_mover {
                visit(index, &self.placed[index]);
            }
            ControlFlow::Continue(())
        });
    }

    pub fn for_each(&self, test: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(usize, &Placed)) {
        self.for_each_static(&test, &mut visit);
        self.movers().filter(|(_, object)| test(&object.bounds)).for_each(|(index, object)| visit(index, object));
    }

    pub fn any_receiver(&self, test: impl Fn(&Aabb) -> bool) -> bool {
        let stop_at_receiver = |index: usize| match &self.placed[index] {
            Placed { is_mover: false, receives_shadows: true, .. } => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        };
        self.statics.visit(&test, stop_at_receiver).is_break()
            || self.movers().any(|(_, object)| object.receives_shadows && test(&object.bounds))
    }
}
