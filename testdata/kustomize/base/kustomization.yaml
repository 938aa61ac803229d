resources:
- web.yaml
- access.yaml
commonLabels:
  app: shop
  stage: base
configMapGenerator:
- name: settings
  literals: [LEVEL=info, 'GREETING="hello <you>"']
  envs: [settings.env]
secretGenerator:
- name: token
  files: [token=settings.env]
configurations: [fields.yaml]
vars:
- name: WEB
  objref: {apiVersion: v1, kind: Service, name: web}
