[1, 2].group_by { |number| number.odd? }
