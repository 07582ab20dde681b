//! Prints a scene file for `vrlab bench`: a wall that fills the view, with N point lights before it, all in view.
//! Their range is chosen so that six reach each point of the wall, on average.

use glam::Vec2;

const WALL_DISTANCE_M: f32 = 10.0;
/// What an eye of 1512×1680 pixels sees of the wall.
const SEEN_M: Vec2 = Vec2::new(21.4, 23.8);
const LIGHTS_PER_POINT: f32 = 6.0;

fn main() -> anyhow::Result<()> {
    let count: usize = std::env::args().nth(1).ok_or(anyhow::anyhow!("usage: many_lights N > scene.toml"))?.parse()?;
    let lights = spread(count, 0.5);
    let radius_m = radius_for(&lights);
    // The range whose sphere meets the wall in that circle.
    let (height_m, range_m) = (0.5 * radius_m, radius_m * 1.25f32.sqrt());

    println!("version = 1\nexposure = 1\nambient = 0.02\n[start]\nposition = [0, 0, {WALL_DISTANCE_M}]");
    println!("[[shapes]]\ntype = \"plane\"\nsize = 40\nrotation = [90, 0, 0]");
    for (index, Vec2 { x, y }) in lights.into_iter().enumerate() {
        let color = [[1.0, 0.5, 0.3], [0.4, 1.0, 0.5], [0.4, 0.6, 1.0]][index % 3];
        println!("[[lights]]\ntype = \"point\"\nshadows = false\nposition = [{x}, {y}, {height_m}]");
        println!("range = {range_m}\nintensity = {}\ncolor = {color:?}", height_m * height_m);
    }
    Ok(())
}

/// Evenly but without a grid, by Roberts's R2 sequence.
fn spread(count: usize, start: f32) -> Vec<Vec2> {
    let point = |index| (Vec2::new(0.754_877_7, 0.569_840_3) * index as f32 + start).fract();
    (0..count).map(|index| (point(index) - 0.5) * SEEN_M).collect()
}

/// By bisection, since circles near the rim spill out of view.
fn radius_for(lights: &[Vec2]) -> f32 {
    let points = spread(2000, 0.123);
    let (mut low_m, mut high_m) = (0.0, SEEN_M.length());
    for _ in 0..20 {
        let radius_m = (low_m + high_m) / 2.0;
        let reached = |point: &Vec2| lights.iter().filter(|light| light.distance(*point) < radius_m).count();
        let too_few = (points.iter().map(reached).sum::<usize>() as f32) < LIGHTS_PER_POINT * points.len() as f32;
        *if too_few { &mut low_m } else { &mut high_m } = radius_m;
    }
    high_m
}
