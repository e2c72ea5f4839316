//! Lists the ways to share a number of cubes among the letters, but for those already refuted.
//!
//! A *quota* gives the most cubes of each letter. A *core* is a refuted quota that is generous to
//! many letters; it refutes every quota that is nowhere greater.

pub(super) type Quota = Vec<u16>;

pub(super) fn covers(core: &[u16], quota: &[u16]) -> bool {
    core.iter().zip(quota).all(|(core, quota)| core >= quota)
}

/// The quotas from `least` to `most` with `spare` cubes more than `least`.
#[derive(Clone)]
struct Range {
    least: Quota,
    most: Quota,
    spare: u16,
    /// Those of the first `known` cores that may cover `least`.
    cores: Vec<usize>,
    known: usize,
}

/// Ranges that share no quota and are still to be listed.
pub(super) struct Quotas(Vec<Range>);

impl Quotas {
    pub fn new(least: &[u16], most: &[u16], spare: u16) -> Self {
        let (least, most) = (least.to_vec(), most.to_vec());
        Self(vec![Range { least, most, spare, cores: Vec::new(), known: 0 }])
    }

    pub fn is_finished(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes one step, which may add a quota to `found`, and returns its work. `cores` may have
    /// grown since the last step.
    pub fn step(&mut self, cores: &[Quota], found: &mut Vec<Quota>) -> u64 {
        let Some(mut range) = self.0.pop() else { return 0 };
        range.cores.extend(range.known..cores.len());
        range.known = cores.len();
        let work = (range.cores.len() / 8 + 4) * range.least.len();
        range.cores.retain(|&core| covers(&cores[core], &range.least));
        if range.spare > 0 {
            self.split(range, cores);
        } else if range.cores.is_empty() {
            found.push(range.least);
        }
        work as u64
    }

    /// A quota that is not refuted exceeds each core at some letter, and with a cube to spare it
    /// exceeds `least` too. Takes the one of these that leaves fewest ways out, and splits the
    /// range by the first letter at which it is exceeded.
    fn split(&mut self, mut range: Range, cores: &[Quota]) {
        let reach: Quota = (range.least.iter().zip(&range.most))
            .map(|(least, &most)| most.min(least + range.spare))
            .collect();
        let ways_out = |core: &&Quota| core.iter().zip(&reach).filter(|(at, to)| at < to).count();
        let tightest = range.cores.iter().map(|&core| &cores[core]).min_by_key(ways_out);
        let bar = tightest.unwrap_or(&range.least).clone();
        for letter in (0..bar.len()).filter(|&letter| bar[letter] < reach[letter]) {
            let mut part = range.clone();
            part.spare -= bar[letter] + 1 - range.least[letter];
            part.least[letter] = bar[letter] + 1;
            part.cores.retain(|&core| cores[core][letter] > bar[letter]);
            self.0.push(part);
            range.most[letter] = bar[letter];
        }
    }
}
