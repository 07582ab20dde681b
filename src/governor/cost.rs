//! What a frame costs on the GPU: a fixed part, and a part in proportion to its *area*, the square of its scale.
//!
//! A Kalman filter follows three numbers: the cost at the last frame's area, its drift per frame, and the fixed
//! part. Only a change of area tells the parts apart. The filter learns how noisy the times are as it goes.

use glam::{Mat3, Vec3};

/// How far the cost, its drift and the fixed part may wander in a frame, as shares of the cost.
const WANDER: Vec3 = Vec3::new(0.0018, 0.0013, 0.0006);
/// A load that has been drifting is expected to change its drift by this share of that.
const DRIFT_WANDER: f32 = 0.43;
const DRIFT_KEPT: f32 = 0.96;
/// The first guess at the fixed part and its uncertainty, and its limit, as shares of the cost.
const FIRST_FIXED: f32 = 0.25;
const FIXED_SPREAD: f32 = 0.3;
const MOST_FIXED: f32 = 0.85;
/// The noise of a time, as a share of it: the first guess, which counts as ten frames, and the least.
const FIRST_NOISE: f32 = 0.04;
const LEAST_NOISE: f32 = 0.016;
/// Noise and drift are averaged over this many frames.
const MEMORY_FRAMES: f32 = 200.0;
/// A time this many standard deviations from the forecast is not noise.
const SURPRISE: f32 = 3.8;
/// Just after a jump, one this many above it shows a ramp.
const STEEPER: f32 = 2.5;
/// The uncertainty of the drift after a jump, as a share of the jump.
const JUMP_DRIFT_SPREAD: f32 = 0.07;
/// Growth beyond this is soon over, and is not remembered as the load's habit.
const MOST_DRIFT: f32 = 0.08;

#[derive(Clone, Debug)]
pub struct Cost {
    area: f32,
    /// The cost, its drift and the fixed part.
    state_ms: Vec3,
    covariance: Mat3,
    /// Mean squares of shares of the cost.
    noise: f32,
    drift: f32,
    last_error: f32,
    frames: f32,
}

impl Cost {
    pub fn new(gpu_ms: f32, area: f32) -> Self {
        let mut cost = Self {
            area,
            state_ms: Vec3::Z * FIRST_FIXED * gpu_ms,
            covariance: Mat3::from_diagonal(Vec3::Z * f32::MAX),
            noise: FIRST_NOISE.powi(2),
            drift: 0.0,
            last_error: 0.0,
            frames: 10.0,
        };
        cost.jump_to(gpu_ms);
        cost
    }

    pub fn fixed_ms(&self) -> f32 {
        self.state_ms.z
    }

    pub fn ms_at(&self, area: f32) -> f32 {
        self.fixed_ms() + (self.state_ms.x - self.fixed_ms()) * area / self.area
    }

    /// The area that costs so much. It is negative if the fixed part alone costs more.
    pub fn area_for(&self, gpu_ms: f32) -> f32 {
        self.area * (gpu_ms - self.fixed_ms()) / (self.state_ms.x - self.fixed_ms())
    }

    /// The share by which the cost is growing in each frame.
    pub fn growth(&self) -> f32 {
        self.state_ms.y / self.state_ms.x
    }

    /// The standard deviation of a forecast, as a share of it.
    pub fn spread(&self) -> f32 {
        (self.noise + 4.5 * self.drift).sqrt()
    }

    /// The noise, as a share of the cost, as far as it outweighs a fifth of a second's drift.
    pub fn jitter(&self) -> f32 {
        self.noise.sqrt() * self.noise / (self.noise + 300.0 * self.drift)
    }

    /// Moves on by a frame, which had this area.
    pub fn advance(&mut self, area: f32) {
        let ratio = area / std::mem::replace(&mut self.area, area);
        let next_from_last =
            Mat3::from_cols(Vec3::X * ratio, Vec3::new(1.0, DRIFT_KEPT, 0.0) * ratio, Vec3::new(1.0 - ratio, 0.0, 1.0));
        self.state_ms = next_from_last * self.state_ms;
        self.keep_sound();
        let is_fixed_known = self.covariance.z_axis.z < (FIXED_SPREAD * self.state_ms.x).powi(2);
        let wander = WANDER * WANDER * Vec3::new(1.0, 1.0, f32::from(is_fixed_known))
            + Vec3::Y * DRIFT_WANDER.powi(2) * self.drift;
        self.covariance = next_from_last * self.covariance * next_from_last.transpose()
            + Mat3::from_diagonal(wander * self.state_ms.x.powi(2));
    }

    /// Whether this frame's time is further off the forecast than noise explains.
    pub fn is_surprise(&self, gpu_ms: f32) -> bool {
        (gpu_ms - self.state_ms.x).abs() > SURPRISE * self.error_variance().sqrt()
    }

    /// Learns from this frame's time.
    pub fn correct(&mut self, gpu_ms: f32) {
        let error = gpu_ms / self.state_ms.x - 1.0;
        // The change from one error to the next is free of the filter's own lag.
        let noise = (error - std::mem::replace(&mut self.last_error, error)).powi(2) / 2.0;
        self.frames = MEMORY_FRAMES.min(self.frames + 1.0);
        self.noise = (self.noise + (noise - self.noise) / self.frames).max(LEAST_NOISE.powi(2));
        self.drift += (self.growth().abs().min(MOST_DRIFT).powi(2) - self.drift) / MEMORY_FRAMES;

        let with_cost = self.covariance.x_axis;
        let gain = with_cost / self.error_variance();
        self.state_ms += gain * (gpu_ms - self.state_ms.x);
        self.covariance -= Mat3::from_cols(gain * with_cost.x, gain * with_cost.y, gain * with_cost.z);
        self.keep_sound();
    }

    /// Starts afresh from this frame's time, and keeps what is known of the noise and the fixed part.
    fn jump_to(&mut self, gpu_ms: f32) {
        let fixed_variance = self.covariance.z_axis.z.clamp(0.0, (FIXED_SPREAD * gpu_ms).powi(2));
        self.state_ms = Vec3::new(gpu_ms, 0.0, self.fixed_ms());
        self.covariance = Mat3::from_diagonal(Vec3::new(self.noise * gpu_ms * gpu_ms, 0.0, fixed_variance));
        self.last_error = 0.0;
        self.keep_sound();
    }

    /// The cost if this frame's time lasts. A rise may be part of a ramp, so it keeps the growth.
    pub fn after_jump(&self, gpu_ms: f32) -> Self {
        let (mut cost, step_ms) = (self.clone(), gpu_ms - self.state_ms.x);
        cost.jump_to(gpu_ms);
        cost.state_ms.y = if step_ms > 0.0 { self.state_ms.y.max(0.0) } else { 0.0 };
        cost.covariance.y_axis.y = (JUMP_DRIFT_SPREAD * step_ms).powi(2);
        cost
    }

    /// Learns from a time just after a jump, when a ramp is likelier than noise.
    pub fn follow(&mut self, gpu_ms: f32) {
        let (error_ms, drift_ms) = (gpu_ms - self.state_ms.x, self.state_ms.y);
        if error_ms > STEEPER * self.error_variance().sqrt() {
            self.jump_to(gpu_ms);
            self.state_ms.y = drift_ms + error_ms;
            self.keep_sound();
        } else if self.is_surprise(gpu_ms) {
            self.jump_to(gpu_ms);
        } else {
            self.correct(gpu_ms);
        }
    }

    /// For when pixels are about to cost so many times as much.
    pub fn scale_pixel_cost(&mut self, factor: f32) {
        self.jump_to(self.ms_at(self.area * factor));
    }

    fn error_variance(&self) -> f32 {
        self.covariance.x_axis.x.max(0.0) + self.noise * self.state_ms.x.powi(2)
    }

    fn keep_sound(&mut self) {
        let cost_ms = self.state_ms.x.max(1e-3);
        let least = Vec3::new(cost_ms, -cost_ms / 4.0, 0.0);
        self.state_ms = self.state_ms.clamp(least, Vec3::new(1.0, 0.25, MOST_FIXED) * cost_ms);
        // Times that differ by many powers of ten can overflow it.
        if !self.covariance.is_finite() {
            self.covariance = Mat3::from_diagonal(Vec3::new(1.0, 0.0, 1.0) * (FIXED_SPREAD * cost_ms).powi(2));
        }
    }
}
