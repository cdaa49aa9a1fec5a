//! An introspection result as the definitions that SDL would give.
//!
//! It is never turned into text. Each name in it is checked, since names end up in queries.

use apollo_compiler::ast::{self, Definition, DirectiveList, OperationType, Type};
use apollo_compiler::{Name, Node, name, parser::Parser};
use serde_json::Value;
use sr_model::{Error, ErrorCode, Finding, Result};
use sr_resolve::Document;

use crate::codes;

const MOST_FINDINGS: usize = 200;
const MOST_NESTING: usize = 32;

/// The schema inside an introspection result, and the pointer to it.
pub(crate) fn schema_in(root: &Value) -> Option<(&'static str, &Value)> {
    ["/data/__schema", "/__schema", ""].into_iter().find_map(|pointer| {
        let schema = root.pointer(pointer)?;
        (schema.get("types")?.is_array() && schema.get("queryType").is_some())
            .then_some((pointer, schema))
    })
}

pub(super) fn read(document: &Document) -> Result<(ast::Document, Vec<Finding>)> {
    let (pointer, schema) = schema_in(document.root()).ok_or_else(|| {
        Error::new(ErrorCode::InvalidDocument, "not a GraphQL introspection result")
            .with_help("it needs `__schema` with `queryType` and `types`; SDL will do as well")
            .context(document.name())
    })?;
    let mut reader = Reader { skipped: Vec::new() };
    let mut read = ast::Document::new();
    read.definitions = reader.each(schema, "types", pointer, Reader::definition);
    let roots = [
        (OperationType::Query, "queryType"),
        (OperationType::Mutation, "mutationType"),
        (OperationType::Subscription, "subscriptionType"),
    ];
    let root = |(kind, key)| Some(Node::new((kind, name_of(schema.get(key)?)?)));
    read.definitions.push(Definition::SchemaDefinition(Node::new(ast::SchemaDefinition {
        description: text_of(schema, "description"),
        directives: DirectiveList::new(),
        root_operations: roots.into_iter().filter_map(root).collect(),
    })));

    let pointers: Vec<_> = reader.skipped.iter().map(String::as_str).collect();
    let mut lines = document.lines(&pointers).into_iter();
    let findings = pointers.iter().map(|&pointer| {
        let message = "this is left out: a name or a type in it is not valid GraphQL";
        let mut finding = Finding::new(codes::INVALID_SCHEMA, pointer, message);
        finding.line = lines.next();
        finding
    });
    Ok((read, document.findings().into_iter().chain(findings).collect()))
}

struct Reader {
    /// The pointers of what was left out.
    skipped: Vec<String>,
}

impl Reader {
    /// Reads the list under `key`. An item that cannot be read costs only itself.
    fn each<T>(
        &mut self,
        parent: &Value,
        key: &str,
        pointer: &str,
        read: impl Fn(&mut Self, &Value, &str) -> Option<T>,
    ) -> Vec<T> {
        let read = |(index, item)| {
            let pointer = format!("{pointer}/{key}/{index}");
            let read = read(self, item, &pointer);
            if read.is_none() && self.skipped.len() < MOST_FINDINGS {
                self.skipped.push(pointer);
            }
            read
        };
        items(parent, key).enumerate().filter_map(read).collect()
    }

    fn definition(&mut self, it: &Value, at: &str) -> Option<Definition> {
        let (name, description) = (name_of(it)?, text_of(it, "description"));
        let mut directives = DirectiveList::new();
        let implements_interfaces = self.each(it, "interfaces", at, |_, it, _| name_of(it));
        let fields = self.each(it, "fields", at, |_, it, _| field(it));
        Some(match it.get("kind")?.as_str()? {
            "SCALAR" => Definition::ScalarTypeDefinition(Node::new(ast::ScalarTypeDefinition {
                description,
                name,
                directives,
            })),
            "OBJECT" => Definition::ObjectTypeDefinition(Node::new(ast::ObjectTypeDefinition {
                description,
                name,
                implements_interfaces,
                directives,
                fields,
            })),
            "INTERFACE" => {
                Definition::InterfaceTypeDefinition(Node::new(ast::InterfaceTypeDefinition {
                    description,
                    name,
                    implements_interfaces,
                    directives,
                    fields,
                }))
            }
            "UNION" => Definition::UnionTypeDefinition(Node::new(ast::UnionTypeDefinition {
                description,
                name,
                directives,
                members: self.each(it, "possibleTypes", at, |_, it, _| name_of(it)),
            })),
            "ENUM" => Definition::EnumTypeDefinition(Node::new(ast::EnumTypeDefinition {
                description,
                name,
                directives,
                values: self.each(it, "enumValues", at, |_, it, _| enum_value(it)),
            })),
            "INPUT_OBJECT" => {
                if is_set(it, "isOneOf") {
                    directives.push(ast::Directive::new(name!("oneOf")));
                }
                Definition::InputObjectTypeDefinition(Node::new(ast::InputObjectTypeDefinition {
                    description,
                    name,
                    directives,
                    fields: self.each(it, "inputFields", at, |_, it, _| input_value(it)),
                }))
            }
            _ => return None,
        })
    }
}

fn field(it: &Value) -> Option<Node<ast::FieldDefinition>> {
    Some(Node::new(ast::FieldDefinition {
        description: text_of(it, "description"),
        name: name_of(it)?,
        arguments: items(it, "args").map(input_value).collect::<Option<_>>()?,
        ty: type_of(it.get("type")?, MOST_NESTING)?,
        directives: deprecation(it),
    }))
}

fn input_value(it: &Value) -> Option<Node<ast::InputValueDefinition>> {
    // A default that cannot be read still makes the value optional.
    let default = |text| literal(text).unwrap_or_else(|| Node::new(ast::Value::Null));
    Some(Node::new(ast::InputValueDefinition {
        description: text_of(it, "description"),
        name: name_of(it)?,
        ty: Node::new(type_of(it.get("type")?, MOST_NESTING)?),
        default_value: it.get("defaultValue").and_then(Value::as_str).map(default),
        directives: deprecation(it),
    }))
}

fn enum_value(it: &Value) -> Option<Node<ast::EnumValueDefinition>> {
    let (description, directives) = (text_of(it, "description"), deprecation(it));
    Some(Node::new(ast::EnumValueDefinition { description, value: name_of(it)?, directives }))
}

fn type_of(it: &Value, levels: usize) -> Option<Type> {
    let inner = || type_of(it.get("ofType")?, levels.checked_sub(1)?);
    match it.get("kind").and_then(Value::as_str) {
        Some("NON_NULL") => inner().map(Type::non_null),
        Some("LIST") => inner().map(Type::list),
        _ => name_of(it).map(Type::Named),
    }
}

/// The parser reads values only as parts of a document.
fn literal(text: &str) -> Option<Node<ast::Value>> {
    const MOST_TOKENS: usize = 10_000;
    let mut parser = Parser::new().recursion_limit(MOST_NESTING).token_limit(MOST_TOKENS);
    let document = parser.parse_ast(format!("{{f(a:{text}\n)}}"), "").ok()?;
    let field = document.definitions.first()?.as_operation_definition()?.selection_set.first()?;
    Some(field.as_field()?.arguments.first()?.value.clone())
}

fn deprecation(it: &Value) -> DirectiveList {
    let mut directives = DirectiveList::new();
    if is_set(it, "isDeprecated") {
        let reason = it.get("deprecationReason").and_then(Value::as_str).map(|reason| {
            let value = Node::new(ast::Value::String(reason.to_owned()));
            Node::new(ast::Argument { name: name!("reason"), value })
        });
        directives
            .push(ast::Directive { name: name!("deprecated"), arguments: Vec::from_iter(reason) });
    }
    directives
}

fn name_of(it: &Value) -> Option<Name> {
    Name::new(it.get("name")?.as_str()?).ok()
}

fn text_of(it: &Value, key: &str) -> Option<Node<str>> {
    it.get(key)?.as_str().map(Node::new_str)
}

fn is_set(it: &Value, key: &str) -> bool {
    it.get(key).is_some_and(|flag| flag == true)
}

fn items<'a>(it: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    it.get(key).and_then(Value::as_array).into_iter().flatten()
}
