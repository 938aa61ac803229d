//! kubevet's speed, as ratios measured in one run. See docs/performance.md.

mod charts;
mod cluster;
mod dialects;
mod editor;
mod flux;
mod folders;
mod measure;
mod overlays;
mod routes;
mod since;

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::Parser;
use measure::{Cost, Job, compare};

const PACKS: &str = "pack:network,pack:pod-security-baseline,pack:pod-security-restricted,pack:reliability";

#[derive(Parser)]
struct Args {
    /// A folder of manifests, of which copies are checked [default: testdata/bases]
    folder: Option<PathBuf>,
    /// A folder that holds a folder for each chart [default: testdata/charts]
    #[arg(long)]
    charts: Option<PathBuf>,
    /// Another build to measure, as an absolute path
    #[arg(long, default_value = env!("CARGO_BIN_EXE_kubevet"))]
    kubevet: String,
    /// Run only these cases
    #[arg(long, value_delimiter = ',', value_parser = CASES.map(|(name, _)| name))]
    only: Vec<String>,
    /// Rounds of each comparison
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// A peer's command, to which `.` or `-` is added. It must be last
    #[arg(long, num_args = 1.., allow_hyphen_values = true)]
    peer: Vec<String>,
}

type Case = fn(&Bench) -> io::Result<()>;

const CASES: [(&str, Case); 16] = [
    ("folder", Bench::folder),
    ("stream", Bench::stream),
    ("start", Bench::start),
    ("changed", Bench::changed),
    ("since", Bench::since),
    ("packs", Bench::packs),
    ("scope", Bench::scope),
    ("connections", Bench::connections),
    ("dense", Bench::dense),
    ("routes", Bench::routes),
    ("dialects", Bench::dialects),
    ("editor", Bench::editor),
    ("overlays", Bench::overlays),
    ("flux", Bench::flux),
    ("charts", Bench::charts),
    ("hundred", Bench::hundred),
];

struct Bench {
    program: String,
    source: PathBuf,
    charts: PathBuf,
    files: Vec<PathBuf>,
    scratch: tempfile::TempDir,
    peer: Vec<String>,
    rounds: usize,
}

fn main() -> io::Result<()> {
    // Cargo adds `--bench` after the user's arguments.
    let args = Args::parse_from(std::env::args().filter(|word| word != "--bench"));
    let source = args.folder.unwrap_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/bases"));
    let files = folders::manifests(&source)?;
    println!("{} files in {}, {} cores", files.len(), source.display(), std::thread::available_parallelism()?);
    let bench = Bench {
        program: args.kubevet,
        source,
        charts: args.charts.unwrap_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/charts")),
        files,
        scratch: tempfile::tempdir()?,
        peer: args.peer,
        rounds: args.rounds.into(),
    };
    let mut chosen = CASES.iter().filter(|(name, _)| args.only.is_empty() || args.only.iter().any(|only| only == name));
    chosen.try_for_each(|(_, case)| case(&bench))
}

fn print_ratio(what: &str, above: Duration, below: Duration, memory: Option<Cost>) {
    let [above, below] = [above, below].map(|time| time.as_secs_f64() * 1000.0);
    let memory = memory.map(|cost| format!(", {} MB", cost.peak_megabytes)).unwrap_or_default();
    println!("{what:<52} {:>6.2}x  ({above:.1} ms / {below:.1} ms{memory})", above / below);
}

impl Bench {
    fn kubevet(&self, args: &[&str], folder: &Path) -> Job {
        Job::new(std::slice::from_ref(&self.program), args, folder)
    }

    /// Makes a repository the first time that its name is asked for.
    fn repository(&self, name: &str, fill: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<PathBuf> {
        let path = self.scratch.path().join(name);
        if !path.exists() {
            fill(&folders::repository(path.clone())?)?;
        }
        Ok(path)
    }

    fn copies(&self, count: usize) -> io::Result<PathBuf> {
        self.repository(&format!("copies-{count}"), |to| folders::copy(&self.source, &self.files, count, to))
    }

    fn cluster(&self, workloads: usize, namespaces: usize) -> io::Result<PathBuf> {
        self.repository(&format!("cluster-{workloads}-{namespaces}"), |to| cluster::write(to, workloads, namespaces))
    }

    /// Prints the time of the first job over that of the second, and the memory of the first.
    fn ratio(&self, what: &str, jobs: [&Job; 2], rounds: usize) -> io::Result<()> {
        let [above, below] = compare(jobs, rounds)?;
        print_ratio(what, above.time, below.time, Some(above));
        Ok(())
    }

    fn against_peer(&self, what: &str, ours: &Job, theirs: &Job) -> io::Result<()> {
        if self.peer.is_empty() {
            let [cost] = compare([ours], self.rounds)?;
            println!("{what:<52} {:.1?}, {} MB; give --peer for a ratio", cost.time, cost.peak_megabytes);
        } else {
            let [peer, cost] = compare([theirs, ours], self.rounds)?;
            print_ratio(&format!("{what}: peer / kubevet"), peer.time, cost.time, Some(cost));
        }
        Ok(())
    }

    fn folder(&self) -> io::Result<()> {
        let ten = self.copies(10)?;
        self.against_peer("ten copies", &self.kubevet(&["check", "."], &ten), &Job::new(&self.peer, &["."], &ten))
    }

    fn stream(&self) -> io::Result<()> {
        let (empty, stream) = (self.copies(0)?, self.scratch.path().join("stream"));
        folders::join(&self.source, &self.files, 10, &stream)?;
        let ours = |jobs: &[&str]| self.kubevet(&[&["check", "-"], jobs].concat(), &empty).reading(&stream);
        self.against_peer(
            "the same as one stream",
            &ours(&[]),
            &Job::new(&self.peer, &["-"], &empty).reading(&stream),
        )?;
        self.ratio("that stream: one core / two", [&ours(&["--jobs", "1"]), &ours(&["--jobs", "2"])], self.rounds * 3)
    }

    fn start(&self) -> io::Result<()> {
        let example = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/example/shop.yaml"))?;
        let mended = example.replace("postgress", "postgres").replace("10.1.0.0/24", "10.0.1.0/24");
        let small = self.repository("small", |to| fs::write(to.join("shop.yaml"), mended))?;
        let jobs = [&self.kubevet(&["check", "shop.yaml"], &small), &self.kubevet(&["--version"], &small)];
        self.ratio("one small file / --version", jobs, self.rounds * 50)
    }

    /// The changed file is one of a cluster's, so the cross-object rules need its surroundings.
    fn changed(&self) -> io::Result<()> {
        let large = self.repository("changed", |to| {
            folders::copy(&self.source, &self.files, 10_000usize.div_ceil(self.files.len().max(1)), to)?;
            cluster::write(to, 50, 5)
        })?;
        let jobs = [&self.kubevet(&["check", "team-1/apps-0.yaml"], &large), &self.kubevet(&["check", "."], &large)];
        self.ratio("one changed file of 10,000 / all", jobs, self.rounds)
    }

    fn packs(&self) -> io::Result<()> {
        let ten = self.copies(10)?;
        let jobs = [
            &self.kubevet(&["check", "--select", &format!("default,{PACKS}"), "."], &ten),
            &self.kubevet(&["check", "."], &ten),
        ];
        self.ratio("all packs / none", jobs, self.rounds)
    }

    fn scope(&self) -> io::Result<()> {
        let [large, small] =
            [self.cluster(10_000, 10)?, self.cluster(1000, 10)?].map(|folder| self.kubevet(&["check", "."], &folder));
        self.ratio("one scope: 10,000 workloads / 1,000", [&large, &small], self.rounds)
    }

    fn connections(&self) -> io::Result<()> {
        let folder = self.cluster(5000, 200)?;
        let check = self.kubevet(&["check", "--no-config", "."], &folder);
        self.ratio(
            "5,000 workloads: connections / check",
            [&self.kubevet(&["connections", "."], &folder), &check],
            self.rounds,
        )?;
        fs::write(folder.join(".kubevet.yaml"), cluster::expectations(100, 5000, 200))?;
        self.ratio(
            "5,000 workloads: 100 expectations / none",
            [&self.kubevet(&["check", "."], &folder), &check],
            self.rounds,
        )
    }

    /// Twice the workloads and policies give four times the lines, each with twice the ports: 8x is linear.
    fn dense(&self) -> io::Result<()> {
        let folder = |size| self.repository(&format!("dense-{size}"), |to| cluster::write_dense(to, size));
        let [large, small] = [folder(200)?, folder(100)?].map(|folder| self.kubevet(&["connections", "."], &folder));
        self.ratio("dense connections, 8x the output: 200 pods / 100", [&large, &small], self.rounds)
    }

    fn dialects(&self) -> io::Result<()> {
        let folder = self.repository("dialects", |to| dialects::write(to, 2000))?;
        let [connections, check] = ["connections", "check"].map(|command| self.kubevet(&[command, "."], &folder));
        self.ratio("2,000 workloads in three dialects: connections / check", [&connections, &check], self.rounds)
    }

    fn editor(&self) -> io::Result<()> {
        for workloads in [0, 5000] {
            let folder = self.repository(&format!("editor-{workloads}"), |to| {
                cluster::write(to, workloads, workloads / 25)?;
                let own = self.cluster(100, 1)?;
                let text = folders::manifests(&own)?.into_iter().map(|file| fs::read_to_string(own.join(file)));
                let text = text.collect::<io::Result<Vec<_>>>()?.join("\n---\n").replace("team-0", "edited");
                let cut =
                    text.match_indices("\n---\n").map(|(at, _)| at + 1).find(|&at| text[..at].lines().count() >= 1000);
                fs::write(to.join("edited.yaml"), &text[..cut.unwrap_or(text.len())])
            })?;
            let [check] = compare([&self.kubevet(&["check", "edited.yaml"], &folder)], self.rounds)?;
            let keystroke = editor::keystroke(Path::new(&self.program), &folder, &folder.join("edited.yaml"))?;
            print_ratio(&format!("a keystroke / check, beside {workloads} workloads"), keystroke, check.time, None);
        }
        Ok(())
    }

    fn hundred(&self) -> io::Result<()> {
        let [hundred, ten] = [self.copies(100)?, self.copies(10)?].map(|folder| self.kubevet(&["check", "."], &folder));
        self.ratio("a hundred copies / ten", [&hundred, &ten], self.rounds)
    }
}
