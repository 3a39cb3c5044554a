//! Lowers what introduces names: variables, patterns, functions and classes.

use oxc_ast::ast::{
    self, AssignmentTarget, AssignmentTargetMaybeDefault, AssignmentTargetProperty, BindingPattern,
    ClassElement, Declaration, PropertyKey, SimpleAssignmentTarget,
};

use super::{Lowering, declare, module};
use crate::tree::{Binding, Node};

impl Lowering {
    pub(super) fn declaration(&mut self, declaration: &Declaration) -> Node {
        let value = match declaration {
            _ if declaration.declare() => return Node::Null,
            Declaration::VariableDeclaration(it) => return self.variables(it),
            Declaration::FunctionDeclaration(it) => self.function(it),
            Declaration::ClassDeclaration(it) => self.class(it),
            Declaration::TSImportEqualsDeclaration(it) => match &it.module_reference {
                ast::TSModuleReference::ExternalModuleReference(it) => {
                    module::import(&it.expression)
                }
                _ => Node::UNKNOWN,
            },
            Declaration::TSNamespaceDeclaration(it) => self.namespace(it),
            _ => return Node::Null,
        };
        declare(declaration.id().map_or("", |id| id.name.as_str()), value)
    }

    fn namespace(&mut self, namespace: &ast::TSNamespaceDeclaration) -> Node {
        self.nested(|this| match &namespace.body {
            ast::TSNamespaceDeclarationBody::TSModuleBlock(it) => {
                Node::Class { bases: Vec::new(), body: this.statements(&it.body) }
            }
            ast::TSNamespaceDeclarationBody::TSNamespaceDeclaration(it) => this.namespace(it),
        })
    }

    pub(super) fn variables(&mut self, declaration: &ast::VariableDeclaration) -> Node {
        let binding = if declaration.kind.is_var() { Binding::Function } else { Binding::Block };
        let variables = declaration
            .declarations
            .iter()
            .map(|it| self.pattern(&it.id).assign(self.optional(it.init.as_ref()), binding));
        Node::Block(variables.collect())
    }

    pub(super) fn key(&mut self, key: &PropertyKey) -> Node {
        match key.name() {
            Some(name) => Node::text(&name),
            None => self.optional(key.as_expression()),
        }
    }

    pub(super) fn pattern(&mut self, pattern: &BindingPattern) -> Node {
        self.nested(|this| match pattern {
            BindingPattern::BindingIdentifier(it) => Node::variable(&it.name),
            BindingPattern::AssignmentPattern(it) => {
                this.pattern(&it.left).or_default(Some(this.expression(&it.right)))
            }
            BindingPattern::ObjectPattern(it) => {
                let entries = it.properties.iter();
                let mut entries: Vec<_> =
                    entries.map(|it| this.key(&it.key).pair(this.pattern(&it.value))).collect();
                entries.extend(it.rest.iter().map(|rest| this.pattern(&rest.argument).spread()));
                Node::Map(entries)
            }
            BindingPattern::ArrayPattern(it) => {
                let items = it.elements.iter();
                let mut items: Vec<_> =
                    items.map(|it| it.as_ref().map_or(Node::Null, |it| this.pattern(it))).collect();
                items.extend(it.rest.iter().map(|rest| this.pattern(&rest.argument).spread()));
                Node::List(items)
            }
        })
    }

    pub(super) fn target(&mut self, target: &AssignmentTarget) -> Node {
        self.nested(|this| match target {
            AssignmentTarget::ArrayAssignmentTarget(it) => {
                let items = it.elements.iter();
                let mut items: Vec<_> =
                    items.map(|it| it.as_ref().map_or(Node::Null, |it| this.slot(it))).collect();
                items.extend(it.rest.iter().map(|rest| this.target(&rest.target).spread()));
                Node::List(items)
            }
            AssignmentTarget::ObjectAssignmentTarget(it) => {
                let entries = it.properties.iter().map(|property| match property {
                    AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
                        let default = it.init.as_ref().map(|default| this.expression(default));
                        let name = &it.binding.name;
                        Node::text(name).pair(Node::variable(name).or_default(default))
                    }
                    AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                        this.key(&it.name).pair(this.slot(&it.binding))
                    }
                });
                Node::Map(entries.collect())
            }
            _ => target.as_simple_assignment_target().map_or(Node::Null, |it| this.place(it)),
        })
    }

    fn slot(&mut self, slot: &AssignmentTargetMaybeDefault) -> Node {
        match slot {
            AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(it) => {
                self.target(&it.binding).or_default(Some(self.expression(&it.init)))
            }
            _ => slot.as_assignment_target().map_or(Node::Null, |target| self.target(target)),
        }
    }

    pub(super) fn place(&mut self, place: &SimpleAssignmentTarget) -> Node {
        match (place, place.as_member_expression()) {
            (SimpleAssignmentTarget::AssignmentTargetIdentifier(it), _) => Node::variable(&it.name),
            (_, Some(member)) => self.member(member),
            _ => self.optional(place.get_expression()),
        }
    }

    pub(super) fn parameters(&mut self, parameters: &ast::FormalParameters) -> Vec<Node> {
        let plain = parameters.items.iter().map(|it| {
            let default = it.initializer.as_ref().map(|default| self.expression(default));
            self.pattern(&it.pattern).or_default(default)
        });
        let mut all: Vec<_> = plain.collect();
        all.extend(parameters.rest.iter().map(|it| self.pattern(&it.rest.argument).spread()));
        all
    }

    pub(super) fn function(&mut self, function: &ast::Function) -> Node {
        let fields = function.params.items.iter().filter(|it| it.has_modifier());
        let fields = fields.filter_map(|it| it.pattern.get_binding_identifier()).map(|id| {
            let field = Node::variable("this").member(&id.name);
            field.assign(Node::variable(&id.name), Binding::Nearest)
        });
        let mut body: Vec<_> = fields.collect();
        body.extend(function.body.iter().flat_map(|it| self.statements(&it.statements)));
        let name = function.id.as_ref().map_or("", |id| id.name.as_str());
        Node::function(name, self.parameters(&function.params), Node::Block(body), false)
    }

    pub(super) fn class(&mut self, class: &ast::Class) -> Node {
        let members = class.body.body.iter().filter_map(|element| match element {
            ClassElement::MethodDefinition(it) if it.kind != ast::MethodDefinitionKind::Set => {
                let mut method = self.function(&it.value);
                if it.kind == ast::MethodDefinitionKind::Get {
                    method = Node::library("<getter>", vec![method]);
                }
                Some(declare(&it.key.name()?, method))
            }
            ClassElement::PropertyDefinition(it) => {
                Some(declare(&it.key.name()?, self.optional(it.value.as_ref())))
            }
            ClassElement::StaticBlock(it) => Some(self.scope(&it.body)),
            _ => None,
        });
        let body = members.collect();
        let bases = class.heritage.iter().map(|it| self.expression(&it.expression)).collect();
        Node::Class { bases, body }
    }
}
