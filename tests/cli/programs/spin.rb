# Profiles itself into stackprof.json, with and without the raw samples, and into stackprof.dump.
require "json"
require "stackprof"

def heavy = (i = 0; i += 1 while i < 30_000)
def light = (i = 0; i += 1 while i < 10_000)

{"stackprof" => true, "totals" => false}.each do |name, raw|
  profile = StackProf.run(mode: :wall, interval: 1000, raw: raw) { 300.times { heavy; light } }
  File.write("#{name}.json", JSON.generate(profile))
  File.binwrite("#{name}.dump", Marshal.dump(profile))
end
