{{- /* Each line is one group of functions, so that a difference from Helm names it. */}}
{{- define "results" }}
strings: {{ "a b-c" | title }} {{ trunc -2 "abc" }} {{ substr 1 2 "abc" }} {{ abbrev 5 "abcdefg" }} {{ nospace "a b" }} {{ squote 1 nil }} {{ cat "a" 2 }} {{ initials "a b" }} {{ plural "x" "y" 2 }} {{ trimAll "-" "-a-" }} {{ repeat 2 "a" }}
cases: {{ range list "FirstName" "HTTPServer" "http_server" "a-b c" "http2xx" "NoHTTPS" "ipV4" }}{{ snakecase . }} {{ kebabcase . }} {{ camelcase . }} {{ end }}
printf: {{ printf "%v %d %s %5.2f %03d %-4s| %q %x %t %T %e %g" .Values.large 1.5 nil 3.14159 7 "a" "é\n" 255 true 1 1.5 1e-5 }} {{ printf "%[2]s %s" "a" "b" }} {{ printf "%s" 1 2 }} {{ print 1 2 "a" (list 1 nil) (dict "k" 1) }}
numbers: {{ add 1 "2" 3.9 }} {{ div 7 2 }} {{ mod 7 2 }} {{ addf 0.1 0.2 }} {{ divf 10 4 }} {{ round 2.345 2 }} {{ int "0x10" }} {{ 0x1p4 }} {{ until 3 }} {{ untilStep 9 0 -4 }} {{ seq 3 1 }} {{ typeOf (len "a") }} {{ typeOf (add 1) }} {{ toDecimal "0755" }}
lists: {{ $l := list 1 2 2 "" 3 }}{{ rest $l }} {{ initial $l }} {{ uniq $l }} {{ compact $l }} {{ without $l 2 }} {{ slice $l 1 3 }} {{ chunk 2 $l }} {{ has 3 $l }} {{ reverse $l | join "," }} {{ sortAlpha $l }} {{ splitn "." 2 "a.b.c" }}
maps: {{ $m := dict "a" false "b" (dict "c" 1) }}{{ merge (deepCopy $m) (dict "a" true "b" (dict "c" 2 "d" nil)) }} {{ mergeOverwrite (deepCopy $m) (dict "b" (dict "c" nil)) }} {{ dig "b" "x" 5 $m }} {{ pick $m "a" }} {{ pluck "a" $m }} {{ get $m "z" | typeOf }} {{ ($m.z).y }}
patterns: {{ regexReplaceAll ".*:(\\d+)" "a:80" "${1}x" }} {{ regexReplaceAll "(?P<n>a)" "ba" "$n$n" }} {{ regexFindAll "[0-9]" "a1b2" -1 }} {{ regexSplit "," "a,b,c" 2 }} {{ regexQuoteMeta "a.b" }} {{ regexMatch "(" "a" }}
versions: {{ range list ">=1.19-0" "^1.2" "~1.20" "1.x || 3" "1.2 - 1.21" "<1.20.1" ">1.20" "!=1.20.x" "^0.1" "*" }}{{ semverCompare . "v1.20.1" }}/{{ semverCompare . "1.20.1-rc.1" }} {{ end }}{{ (semver "v1.2").Minor }}
encoding: {{ b64dec "/w==" | b64enc }} {{ sha1sum "a" }} {{ adler32sum "a" }} {{ urlquery "a b/~*" }} {{ toJson (dict "a" "<" "b" 1e21) }} {{ mustFromJson "[1]" }} {{ fromYaml "a: 1" }} {{ urlParse "https://me@a.test:1/b?c#d" | toJson }} {{ urlParse "https://a.test/b?c" | urlJoin }}
paths: {{ base "a/b.c" }} {{ dir "a/b/" }} {{ ext "a.b/c" }} {{ clean "a/../../b//c" }} {{ dateInZone "2006-01-02T15:04:05Z07:00 Jan _2" 86400 "UTC" }}
flow: {{ range $i, $x := list "a" "b" "c" }}{{ if eq $i 0 }}{{ continue }}{{ else if eq $x "c" }}{{ break }}{{ end }}{{ $x }}{{ end }} {{ with 0 }}a{{ else with 2 }}{{ . }}{{ end }} {{ or 0 "" }}|{{ and 1 "x" }} {{ coalesce nil "" 4 }} {{ range 2 }}{{ . }}{{ end }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: functions
data:
  {{- range include "results" . | trim | splitList "\n" }}
  {{ (splitn ": " 2 .)._0 }}: {{ (splitn ": " 2 .)._1 | quote }}
  {{- end }}
  yaml: {{ toYaml .Values.awkward | quote }}
  json: {{ toPrettyJson .Values.awkward | quote }}
