# Compares the lines that Ruby and rbspy give for the callers of `look`. Run it with one argument:
# "block", "method" or "rescue".
LINE = /#{Regexp.escape(__FILE__)}:(\d+)/

def look
  own = caller.join("\n").scan(LINE).join(" ")
  seen = `rbspy snapshot --pid #{$$}`.scan(LINE).reverse.drop(1).join(" ")
  puts "want #{own}, got #{seen}"
  exit own == seen
end

def calls
  look
end

def rescues = (raise rescue look)

Fiber.new { ARGV[0] == "block" ? look : send(ARGV[0] == "method" ? :calls : :rescues) }.resume
