apiVersion: builtin
kind: NamespaceTransformer
metadata: {name: move, namespace: dev}
setRoleBindingSubjects: allServiceAccounts
