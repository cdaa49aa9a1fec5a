//! `schemarouter describe`

use clap::Args;
use schemarouter::{Browse, Description, Listing, Result};
use serde_json::Value;

use crate::{App, console, setup::Wanted};

#[derive(Args)]
pub(crate) struct Describe {
    /// An endpoint, as SOURCE.ENDPOINT; or a source, to list its groups
    route: String,
    /// List the routes in this group of a source
    #[arg(long, value_name = "NAME", conflicts_with_all = ["argument", "fields_under", "content_type"])]
    group: Option<String>,
    /// Show this page of a list
    #[arg(long, value_name = "N", default_value_t = 1)]
    page: usize,
    /// Show the arguments for this media type of the body
    #[arg(long, value_name = "TYPE")]
    content_type: Option<String>,
    /// Show only this argument, in more depth
    #[arg(long, value_name = "PATH")]
    argument: Option<String>,
    /// Show only the fields below this one
    #[arg(long, value_name = "FIELD")]
    fields_under: Option<String>,
    /// Cut the description down to this size
    #[arg(long, value_name = "N", default_value_t = 65_536)]
    max_bytes: usize,
}

impl Describe {
    pub(crate) async fn run(&self, app: &App) -> Result<()> {
        let router = app.open(Wanted::SourceOf(&self.route)).await?;
        let view = router.view(app.options.principal());
        if self.group.is_some() || !self.route.contains('.') {
            let request = Browse::new(&self.route).group(self.group.as_deref()).page(self.page);
            let listing = view.browse(request.max_bytes(self.max_bytes))?;
            app.console.result(&listing, || listing_text(&listing));
            return Ok(());
        }
        let request = schemarouter::Describe::new(&self.route)
            .argument(self.argument.as_deref())
            .fields_under(self.fields_under.as_deref())
            .content_type(self.content_type.as_deref())
            .max_bytes(self.max_bytes);
        let description = view.describe(request)?;
        app.console.result(&description, || description_text(&description));
        Ok(())
    }
}

fn listing_text(listing: &Listing) -> String {
    let table = if listing.routes.is_empty() {
        let rows = listing.groups.iter().map(|it| [it.name.clone(), it.count.to_string()]);
        console::table(["group", "routes"], rows) + "\n\n`--group NAME` lists a group's routes."
    } else {
        let rows = listing.routes.iter();
        let rows = rows.map(|it| [it.route.clone(), it.effect.to_string(), it.summary.clone()]);
        console::table(["route", "effect", "summary"], rows)
    };
    table
        + &listing.next_page.map_or(String::new(), |page| format!("\n\n`--page {page}` has more."))
}

fn description_text(described: &Description) -> String {
    let request =
        [&described.method, &described.path].map(|part| part.as_deref().unwrap_or_default());
    let mut parts = vec![
        format!("{} ({}) {}", described.route, described.effect, request.join(" ")),
        described.description.replace("\r\n", "\n"),
    ];
    parts.extend(described.unsupported.iter().map(|why| format!("Not callable: {}", why.message)));
    if !described.content_types.is_empty() {
        parts.push(format!("Content types: {}", described.content_types.join(", ")));
    }
    parts.push(arguments_text(&described.input_schema));
    if !described.fields.is_empty() {
        let rows = described.fields.iter().map(|field| {
            let unit = field.unit.as_ref().map(|unit| format!(" [{unit}]")).unwrap_or_default();
            let id = match field.arguments.join(", ") {
                none if none.is_empty() => field.id.clone(),
                arguments => format!("{} ({arguments})", field.id),
            };
            [id, field.json_type.clone().unwrap_or_default() + &unit, field.description.clone()]
        });
        parts.push(console::table(["field", "type", "description"], rows));
    }
    if !described.more_fields.is_empty() {
        parts.push(format!("More fields: {}", described.more_fields.join(" ")));
    }
    parts.extend(described.cut.iter().cloned());
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

/// A row for each argument, and then the definitions that the rows refer to.
fn arguments_text(schema: &Value) -> String {
    let Some(arguments) = schema.get("properties").and_then(Value::as_object) else {
        return console::pretty(schema);
    };
    if arguments.is_empty() {
        return "It takes no arguments.".to_owned();
    }
    let required = schema.get("required").and_then(Value::as_array);
    let rows = arguments.iter().map(|(name, schema)| {
        let needed = required.is_some_and(|names| names.iter().any(|required| required == name));
        let mut keywords = schema.as_object().cloned().unwrap_or_default();
        let about = keywords.shift_remove("description").unwrap_or_default();
        let accepts = match keywords.get("type").and_then(Value::as_str) {
            Some(only) if keywords.len() == 1 => only.to_owned(),
            _ => Value::from(keywords).to_string(),
        };
        let need = if needed { "required" } else { "optional" };
        [name.clone(), need.to_owned(), accepts, about.as_str().unwrap_or_default().to_owned()]
    });
    let mut text = console::table(["argument", "need", "accepts", "description"], rows);
    for (name, definition) in schema.get("$defs").and_then(Value::as_object).into_iter().flatten() {
        text += &format!("\n\n#/$defs/{name}: {definition}");
    }
    text
}
