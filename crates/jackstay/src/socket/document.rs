//! The OpenRPC document: params from clap's model of the commands, and results from their types.

use schemars::generate::SchemaSettings;
use schemars::transform::ReplaceBoolSchemas;
use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::WIRE_VERSION;
use super::call::{Handshake, Offer, PONG};
use super::fault::{CODES, ErrorData};

pub fn describe(offers: &[Offer]) -> Value {
    // OpenRPC's schemas are those of draft 7.
    let mut settings = SchemaSettings::draft07().for_serialize();
    settings.definitions_path = "/components/schemas".into();
    settings.untagged_enum_variant_titles = true;
    settings.transforms.push(Box::new(ReplaceBoolSchemas::default()));
    let mut types = settings.into_generator();
    types.subschema_for::<ErrorData>();

    let own = [
        (
            "ping",
            "Answer, and do nothing else",
            json_schema!({ "type": "string", "examples": [PONG] }),
        ),
        ("version", "Give the wire's version; ask this first", types.subschema_for::<Handshake>()),
        ("rpc.discover", "Give this document", types.subschema_for::<Map<String, Value>>()),
    ];
    let mut methods =
        Vec::from(own.map(|(name, summary, result)| method(name, summary, Vec::new(), result)));
    for offer in offers {
        let (params, mut result) = (params(offer, &mut types), (offer.method.result)(&mut types));
        types.transforms_mut().for_each(|it| it.transform(&mut result));
        methods.push(method(offer.method.name, &offer.summary, params, result));
    }
    let mut schemas = types.take_definitions(true);
    schemas.sort_keys();
    let error = |(code, name, message): (i32, &str, &str)| {
        (name.to_owned(), json!({ "code": code, "message": message }))
    };
    json!({
        "openrpc": "1.3.2",
        "info": {
            "title": "Jackstay",
            "description": "The socket of `jackstay serve`. Any method may give any of the errors.",
            "version": WIRE_VERSION,
        },
        "methods": methods,
        "components": { "errors": Map::from_iter(CODES.map(error)), "schemas": schemas },
    })
}

fn method(name: &str, summary: &str, params: Vec<Value>, result: Schema) -> Value {
    json!({
        "name": name,
        "summary": summary,
        "paramStructure": "by-name",
        "params": params,
        "result": { "name": "result", "schema": result },
    })
}

fn params(offer: &Offer, types: &mut SchemaGenerator) -> Vec<Value> {
    let describe = |name: &str, description: Option<String>, is_required: bool, schema: Value| {
        let mut param = json!({ "name": name, "required": is_required, "schema": schema });
        description.into_iter().for_each(|text| param["description"] = text.into());
        param
    };
    let input = (offer.method.input.iter())
        .map(|it| describe(it.name, Some(it.description.into()), true, (it.schema)(types).into()));
    let arguments = offer.params.iter();
    let arguments =
        arguments.map(|it| describe(&it.name, it.description(), it.is_required, it.schema()));
    let mut all = Vec::from_iter(input.chain(arguments));
    // OpenRPC wants the required ones first.
    all.sort_by_key(|it| it["required"] == false);
    all
}
