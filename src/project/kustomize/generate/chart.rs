//! `helmCharts`. A chart that is on disk is rendered; one that would be pulled is a gap.

use std::{io::Write, path::Path, sync::Arc};

use crate::{
    diagnostic::Quoted,
    project::{
        Rendering, helm,
        kustomize::{
            builder::{Attempt, Blocked, Builder, RenderedChart},
            fault,
            objects::{Object, objects_in},
            patch::Merger,
            spec::{Chart, Text},
            tree::{Dialect, Style, Value, read},
        },
    },
    source::paths,
};

pub fn inflate(builder: &mut Builder<'_>, chart: &Chart, namespace: &str) -> Attempt<Vec<Object>> {
    let name = Quoted(&chart.name);
    let gap = |reason: String| Blocked::Gap(chart.place, reason);
    if chart.name.is_empty() {
        return Err(fault(chart.place, "a chart needs a `name`").into());
    }
    let folder = chart.folder(builder.folder());
    // The values are read even for a gap, so that they count as used.
    let values = values(builder, chart, &folder);
    if !builder.files.is_folder(&folder) {
        if !chart.repository.is_empty() {
            return Err(gap(format!("the chart {name} is not on disk")));
        }
        let finding = fault(chart.name.place, format!("the chart {name} is not on disk, and has no `repo`"));
        return Err(finding.with_help("put it in `charts`, or set `helmGlobals.chartHome`").into());
    }
    if chart.name_template.contains("{{") {
        return Err(gap(format!("the release name of the chart {name} is a template")));
    }
    let Some(timeout) = builder.bases.helm_timeout else {
        return Err(gap(format!("the chart {name} was not rendered: rendering is turned off")));
    };
    let written = values?.into_iter().map(|text| {
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(&text).map(|()| file)
    });
    let written: Vec<_> =
        written.collect::<Result<_, _>>().map_err(|it| gap(format!("the values of {name} cannot be written: {it}")))?;
    let release = helm::Release {
        folder: &folder,
        place: chart.place,
        name: chart.name_template.or(&chart.release),
        namespace: if chart.namespace.is_empty() { namespace } else { &chart.namespace },
        values: written.iter().map(|file| file.path().into()).collect(),
        flags: &chart.flags,
    };
    let source = match release.render(builder.files, timeout) {
        Rendering::Done(source) => Arc::new(source),
        Rendering::Failed(finding) => return Err(finding.into()),
        Rendering::Hung(reason) => return Err(Blocked::Hung(chart.place, reason)),
        Rendering::Unavailable(reason) => {
            return Err(gap(format!("the chart {name} was not rendered: {reason}")));
        }
    };
    let (owner, line) = (
        builder.files.shown(&builder.kustomization.path),
        builder.files.sources.get(chart.place.file).line_of(chart.place.span.start),
    );
    let remark = format!("rendered for {}:{line} in {}", owner.display(), Quoted(release.namespace));
    let file = builder.files.add_derived(&folder, &remark, source.clone());
    let named = [&chart.values_file].into_iter().chain(&chart.more_values_files).filter(|path| !path.is_empty());
    let values = named.map(|path| paths::join(builder.folder(), &**path)).collect();
    builder.assembly.notes.charts.push(RenderedChart { file, folder, values, entry: chart.place });
    let objects = objects_in(&read(&source.text, file, Dialect::Objects)?, &builder.assembly.types);
    let mut objects = objects.into_iter().collect::<Result<Vec<_>, _>>()?;
    objects.iter_mut().for_each(|object| object.history.is_from_chart = true);
    Ok(objects)
}

/// The texts of the values files to give Helm, lowest first.
fn values(builder: &mut Builder<'_>, chart: &Chart, folder: &Path) -> Attempt<Vec<Vec<u8>>> {
    let more = chart.more_values_files.iter().map(|path| Ok(builder.read_bytes(path)?.1));
    let more = more.collect::<Attempt<Vec<_>>>();
    let default = Text { text: folder.join("values.yaml").to_string_lossy().into(), place: chart.name.place };
    let path = chart.values_file.or(&default);
    let first = match chart.values.as_ref().filter(|values| !values.is_vacant()) {
        None => builder.read_bytes(path)?.1,
        Some(inline) => merged(builder, inline, path, &chart.values_merge)?.to_json(Style::Block)?.to_string().into(),
    };
    Ok([vec![first], more?].concat())
}

fn merged(builder: &mut Builder<'_>, inline: &Value, path: &Text, manner: &Text) -> Attempt<Value> {
    if &**manner == "replace" {
        return Ok(inline.clone());
    }
    let documents = builder.read(path, Dialect::Objects)?;
    let Some(file) = documents.first().map(|document| &document.root) else { return Ok(inline.clone()) };
    let inline = &inline.through_json(Style::Block)?.unwrap_or_else(|| inline.clone());
    let (lower, upper) = match &**manner {
        "" | "override" => (file, inline),
        "merge" => (inline, file),
        _ => return Err(fault(manner.place, "`valuesMerge` must be `override`, `merge` or `replace`").into()),
    };
    Ok(Merger(&builder.assembly.types).merge(lower, upper)?.or(lower).unwrap_or_else(|| upper.clone()))
}
