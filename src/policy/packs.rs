//! The ready-made policies in `rules/packs/`.

pub struct Pack {
    pub name: &'static str,
    /// Policies and their bindings, after a comment whose first line sums them up.
    pub text: &'static str,
    /// The pack that this one adds to.
    base: Option<&'static str>,
}

macro_rules! pack {
    ($name:literal, $base:expr) => {
        Pack { name: $name, text: include_str!(concat!("../../rules/packs/", $name, ".yaml")), base: $base }
    };
}

pub static ALL: [Pack; 4] = [
    pack!("network", None),
    pack!("pod-security-baseline", None),
    pack!("pod-security-restricted", Some("pod-security-baseline")),
    pack!("reliability", None),
];

impl Pack {
    pub fn named(name: &str) -> Option<&'static Pack> {
        ALL.iter().find(|pack| pack.name == name)
    }

    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    /// This pack, after the one that it adds to.
    pub fn parts(&'static self) -> impl Iterator<Item = &'static Pack> {
        self.base.and_then(Pack::named).into_iter().chain([self])
    }

    /// What `kubectl apply` takes.
    pub fn export(&'static self) -> String {
        self.parts().map(|part| part.text).collect::<Vec<_>>().join("---\n")
    }

    /// The name of each policy, and the comment above it.
    pub fn policies(&'static self) -> impl Iterator<Item = (&'static str, String)> {
        let documents = self.parts().flat_map(|part| part.text.split("---\n"));
        documents.filter(|document| document.contains("kind: ValidatingAdmissionPolicy\n")).filter_map(|document| {
            let name = document.lines().find_map(|line| line.strip_prefix("  name: "))?;
            let comment = document
                .rsplit("\n\n#")
                .next()?
                .lines()
                .map_while(|line| line.trim_start_matches('#').strip_prefix(' '));
            Some((name, comment.collect::<Vec<_>>().join(" ")))
        })
    }
}
