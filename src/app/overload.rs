//! Finds out why frames keep missing when a lower scale cannot help, and words that once.

use std::collections::BTreeMap;

/// Frames are judged in spells of at least this long and this many, so that a hitch is not reported.
const SPELL_MS: f32 = 2000.0;
const SPELL_FRAMES: u32 = 30;
/// A spell is bad if this share of its frames miss.
const BAD_SHARE: f32 = 0.25;
/// With the compositor's work on top, GPU time over this share of the budget can explain a miss.
const BUSY_SHARE: f32 = 0.8;

/// A frame that has finished on the GPU.
pub struct Landed<'a> {
    pub gpu_ms: f32,
    pub passes_ms: &'a [(&'static str, f32)],
    pub budget_ms: f32,
    pub missed: bool,
    pub is_lowest_quality: bool,
}

#[derive(Default)]
pub struct Overload {
    spell: Spell,
    has_told: bool,
}

#[derive(Default)]
struct Spell {
    frames: u32,
    length_ms: f32,
    misses: u32,
    /// Both are summed over the misses.
    gpu_ms: f32,
    passes_ms: BTreeMap<&'static str, f32>,
}

impl Overload {
    /// Yields what to tell the user, at most once.
    pub fn note(&mut self, frame: &Landed) -> Option<String> {
        if self.has_told {
            return None;
        }
        self.spell.add(frame);
        if self.spell.frames < SPELL_FRAMES || self.spell.length_ms < SPELL_MS {
            return None;
        }
        let spell = std::mem::take(&mut self.spell);
        self.has_told = spell.misses as f32 >= BAD_SHARE * spell.frames as f32;
        self.has_told.then(|| spell.explain(frame.budget_ms))
    }
}

impl Spell {
    fn add(&mut self, frame: &Landed) {
        self.frames += 1;
        self.length_ms += frame.gpu_ms.max(frame.budget_ms);
        // A governor may give the scale back once it finds that the GPU is not at fault.
        let is_beyond_help = frame.is_lowest_quality || frame.gpu_ms < BUSY_SHARE * frame.budget_ms;
        if is_beyond_help && (frame.missed || frame.gpu_ms > frame.budget_ms) {
            self.misses += 1;
            self.gpu_ms += frame.gpu_ms;
            for &(pass, ms) in frame.passes_ms {
                *self.passes_ms.entry(pass).or_default() += ms;
            }
        }
    }

    fn explain(&self, budget_ms: f32) -> String {
        let gpu_ms = self.gpu_ms / self.misses as f32;
        let times = format!("{gpu_ms:.1} ms of a frame's {budget_ms:.1} ms");
        let costliest = self.passes_ms.iter().max_by(|a, b| a.1.total_cmp(b.1));
        match costliest.filter(|_| gpu_ms >= BUSY_SHARE * budget_ms) {
            Some((pass, ms)) => format!(
                "frames keep missing at the lowest quality: the GPU takes {times}, {:.0}% of it in the {pass} pass; {}",
                100.0 * ms / self.passes_ms.values().sum::<f32>(),
                remedy(pass)
            ),
            None => format!(
                "frames keep missing, but vrlab's GPU work is not the cause: it takes {times}; look for a busy CPU, \
                 another program on the GPU, or a frame rate limit in the runtime"
            ),
        }
    }
}

fn remedy(pass: &str) -> &'static str {
    match pass {
        "shadow atlas" => "lower the tile sizes under [shadows], or let fewer lights cast shadows",
        "forward" | "depth" | "resolve" => "lower governor.min_scale or image.msaa, or raise image.detail_error_px",
        "light bins" => "use fewer lights",
        "skin" => "use fewer skinned or morphed vertices",
        "mirror" => "set window.mirror to off",
        _ => "simplify the scene, or lower the headset's refresh rate",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHADOWED: Landed = Landed {
        gpu_ms: 20.0,
        passes_ms: &[("upload", 1.0), ("shadow atlas", 15.0), ("forward", 4.0)],
        budget_ms: 10.0,
        missed: false,
        is_lowest_quality: true,
    };

    fn told(frame: impl Fn(u32) -> Landed<'static>) -> Vec<String> {
        let mut overload = Overload::default();
        (0..2000).filter_map(|number| overload.note(&frame(number))).collect()
    }

    #[test]
    fn the_costliest_pass_is_named_once_with_its_share_and_remedy() {
        let [text] = &told(|_| SHADOWED)[..] else { panic!("not told once") };
        for part in ["20.0 ms of a frame's 10.0 ms", "75% of it in the shadow atlas pass", "[shadows]"] {
            assert!(text.contains(part), "{text}");
        }
    }

    #[test]
    fn hitches_and_misses_that_a_lower_scale_could_mend_pass_without_a_word() {
        let hitching = |number| Landed { gpu_ms: if number % 40 == 0 { 3000.0 } else { 9.0 }, ..SHADOWED };
        assert_eq!(told(hitching), [""; 0]);
        assert_eq!(told(|_| Landed { is_lowest_quality: false, ..SHADOWED }), [""; 0]);
    }
}
